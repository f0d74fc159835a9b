// Draws the coverage map of one job: horizontal bands, cut into slices, whose cells show how much
// is done. The job's search lays the grid out, so nothing here knows what the axes mean.
import { HttpError, viewLoader } from "./api.js";
import { element, fact, find, shape, update } from "./dom.js";
import { count, grouped, percent } from "./format.js";
import { DIGIT, label, outline, plot } from "./plot.js";

/** @typedef {import("./plot.js").Box} Box */

// A cell gives a share for each of these states, in this order and in thousandths.
const STATES = ["checked", "done", "parked", "leased", "open"];
const NAMES = ["Double-checked", "Done", "Parked", "Leased", "Open"];
const [HEADING, AXIS, TALLEST_BAND, LINE] = [18, 34, 90, 14];

const section = find("#coverage");
/** @type {Coverage | null} */
let map = null;

/**
 * Divides `length` pixels among a cell's shares. A parked or leased share gets at least one pixel.
 * @param {number[]} shares
 * @param {number} length
 */
function apportion(shares, length) {
  let [sum, used] = [0, 0];
  const sizes = shares.map((share) => {
    sum += share;
    const size = Math.round((length * sum) / 1000) - used;
    used += size;
    return size;
  });
  for (const rare of [STATES.indexOf("leased"), STATES.indexOf("parked")])
    if (shares[rare] && !sizes[rare]) {
      sizes[sizes.indexOf(Math.max(...sizes))]--;
      sizes[rare]++;
    }
  return sizes;
}

/**
 * Adds a cell to the paths. A band of one row fills from the left. A band of many rows is searched
 * row by row, so it fills from the top.
 * @param {string[]} paths  the SVG path of each state
 * @param {number[]} shares
 * @param {Box} box
 * @param {boolean} isOneRow
 */
function paint(paths, shares, box, isOneRow) {
  let at = 0;
  apportion(shares, isOneRow ? box.width : box.height).forEach((size, state) => {
    const part = isOneRow ? { x: box.x + at, width: size } : { y: box.y + at, height: size };
    if (size > 0) paths[state] += outline({ ...box, ...part });
    at += size;
  });
}

/**
 * @param {Coverage} map
 * @param {Box} grid
 * @param {number} band
 * @param {number} slice
 */
function cellBox({ bands, edges }, grid, band, slice) {
  const [across, down] = [grid.width / (edges.length - 1), grid.height / bands.length];
  const [x, y] = [Math.round(grid.x + slice * across), Math.round(grid.y + band * down)];
  return {
    x,
    y,
    width: Math.round(grid.x + (slice + 1) * across) - x - (across >= 7 ? 1 : 0),
    height: Math.round(grid.y + (band + 1) * down) - y - 1,
  };
}

/**
 * @param {Coverage} map
 * @param {Box} grid
 */
function drawAxes({ bands, edges, ...map }, grid) {
  const [across, down] = [grid.width / (edges.length - 1), grid.height / bands.length];
  const [bottom, side] = [grid.y + grid.height, grid.x - 8];
  const texts = edges.map(grouped);
  const room =
    1.5 *
      DIGIT *
      Math.max(...texts.filter((_, i) => i % map.tick_every === 0).map((text) => text.length)) +
    8;
  let every = map.tick_every;
  while (every * across < room && every < edges.length - 1) every *= 2;
  /** @param {number} i */
  const anchor = (i) => (i === 0 ? "start" : i === edges.length - 1 ? "end" : "middle");
  return [
    label(side, grid.y - 7, "end", map.band_axis),
    label(grid.x + grid.width / 2, bottom + 30, "middle", map.slice_axis),
    ...texts.flatMap((text, i) =>
      i % every ? [] : label(grid.x + i * across, bottom + 14, anchor(i), text),
    ),
    ...bands.flatMap(({ first }, i) =>
      i % Math.ceil((LINE + 4) / down)
        ? []
        : label(side, grid.y + (i + 0.5) * down + 3.5, "end", grouped(first)),
    ),
  ];
}

/**
 * @param {Coverage} map
 * @param {number} band
 * @param {number} slice
 * @param {number[]} shares
 */
function describe({ bands, edges, slice_axis }, band, slice, shares) {
  const { first, last } = bands[band];
  const where = [
    last ? `${grouped(first)} to ${grouped(last)}` : grouped(first),
    `${slice_axis} ${grouped(edges[slice])} to ${grouped(edges[slice + 1])}`,
  ];
  const what = shares.flatMap((share, i) =>
    share ? `${percent(share / 1000)} ${NAMES[i].toLowerCase()}` : [],
  );
  return `${where.filter(Boolean).join(", ")}: ${what.join(", ")}`;
}

/**
 * @param {Coverage} map
 * @param {Box} size
 * @param {DOMPoint | null} pointer
 */
function draw(map, size, pointer) {
  const { bands, edges } = map;
  const digits = Math.max(map.band_axis.length, ...bands.map(({ first }) => grouped(first).length));
  const x = digits ? Math.min(DIGIT * digits + 2, size.width / 2) : 0;
  const room = size.height - HEADING - AXIS;
  const height = Math.min(room, TALLEST_BAND * bands.length);
  const grid = { x, y: HEADING + Math.round((room - height) / 2), width: size.width - x, height };

  const paths = STATES.map(() => "");
  bands.forEach(({ cells, last }, band) =>
    cells.forEach(
      (shares, slice) => shares && paint(paths, shares, cellBox(map, grid, band, slice), !last),
    ),
  );
  const parts = [
    ...paths.map((d, i) => shape("path", { class: STATES[i], d })),
    ...drawAxes(map, grid),
  ];

  const band = pointer ? Math.floor(((pointer.y - grid.y) / grid.height) * bands.length) : -1;
  const slice = pointer ? Math.floor(((pointer.x - grid.x) / grid.width) * (edges.length - 1)) : -1;
  const shares = bands[band]?.cells[slice];
  find(".readout", section).textContent = shares ? describe(map, band, slice, shares) : "";
  if (shares) parts.push(shape("rect", { class: "cursor", ...cellBox(map, grid, band, slice) }));
  return parts;
}

const redraw = plot(section, (size, pointer) => (map ? draw(map, size, pointer) : []));

const loadMap = viewLoader("map", (view) => {
  map = view;
  find(".plot", section).classList.toggle("tall", map.bands.length > 8);
  redraw();
});

const loadFacts = viewLoader("jobs", ({ jobs: [job] }) => {
  find("h2 small", section).textContent = job.title;
  find("svg", section).setAttribute(
    "aria-label",
    `Map of job ${job.id}, which is ${percent(job.progress)} done`,
  );
  update(find(".facts", section), [
    fact("Units done", count(job.units_done)),
    fact("Leased", count(job.units_leased)),
    fact("Double-checked", percent(job.double_checked)),
    fact("Ringers found", count(job.ringers_found)),
    fact("Rejected", count(job.units_rejected)),
    fact("Parked", count(job.units_parked)),
  ]);
});

/**
 * Shows a job's map and counts. Returns false if there is no such job.
 * @param {number} job
 */
export async function showCoverage(job) {
  try {
    await Promise.all([loadFacts({ job }), loadMap({ job })]);
    return true;
  } catch (error) {
    if (error instanceof HttpError && error.status === 404) return false;
    throw error;
  }
}

find(".legend", section).append(
  ...STATES.map((state, i) => element("li", { class: state }, NAMES[i])),
);

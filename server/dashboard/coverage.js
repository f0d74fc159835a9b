// Draws the coverage map of one job: horizontal bands, cut into slices, whose cells show how much
// is done. The job's search lays the grid out, so nothing here knows what the axes mean.
import { fetchView } from "./api.js";
import { element, fact, find, link, shape, update } from "./dom.js";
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
 * Divides `length` pixels among a cell's shares. Any share that is not open gets at least a pixel.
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
  for (const rare of ["done", "leased", "parked"].map((state) => STATES.indexOf(state)))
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
 * Places as many of the edges' labels as fit without touching, at even steps. At worst that is one.
 * @param {string[]} texts
 * @param {number} least  the fewest edges from one label to the next
 * @param {number} across  the distance between edges
 */
function chooseTicks(texts, least, across) {
  const width = across * (texts.length - 1);
  for (let every = least; ; every += least) {
    const ticks = texts.flatMap((text, i) => {
      const length = DIGIT * text.length;
      const left = Math.max(Math.min(i * across - length / 2, width - length), 0);
      return i % every ? [] : { text, left, right: left + length };
    });
    if (ticks.every((tick, i) => !i || tick.left > ticks[i - 1].right + 2 * DIGIT)) return ticks;
  }
}

/**
 * @param {Coverage} map
 * @param {Box} grid
 */
function drawAxes({ bands, edges, ...map }, grid) {
  const [across, down] = [grid.width / (edges.length - 1), grid.height / bands.length];
  const [bottom, side] = [grid.y + grid.height, grid.x - 8];
  return [
    label(side, grid.y - 7, "end", map.band_axis),
    label(grid.x + grid.width / 2, bottom + 30, "middle", map.slice_axis),
    ...chooseTicks(edges.map(grouped), map.tick_every, across).map(({ text, left }) =>
      label(grid.x + left, bottom + 14, "start", text),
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
  if (!bands.some(({ cells }) => cells.some(Boolean)))
    return [label(size.width / 2, size.height / 2, "middle", "This job has no candidates to test.")];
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

/**
 * Shows a job's map and counts.
 * @param {JobRow} job
 */
export async function refreshCoverage(job) {
  map = await fetchView("map", { job: job.id });
  const done = `${percent(job.progress)} done`;
  update(find("h2 small", section), [link("job", job.id, job.title)]);
  find(".share", section).textContent = done;
  find("svg", section).setAttribute("aria-label", `Map of job ${job.id}, which is ${done}`);
  find(".plot", section).dataset.bands = map.bands.length > 8 ? "many" : map.bands.length > 1 ? "few" : "one";
  find(".remark", section).textContent =
    map.slice_axis === "bit level" && !job.complete && Number(map.edges.slice(-1)) - Number(map.edges[0]) > 1
      ? "Each bit level is twice the work of the one before, so most of the work is at the right."
      : "";
  const byLink = Math.min(job.work_checked_by_same_link / job.work_done, 1);
  update(find(".facts", section), [
    fact("Units done", count(job.units_done)),
    fact("Leased", count(job.units_leased)),
    fact("Double-checked", percent(job.double_checked)),
    ...(byLink > 0 ? [fact("Checked within one link", percent(byLink))] : []),
    fact("Ringers found", count(job.ringers_found)),
    fact("Rejected", count(job.units_rejected)),
    fact("Parked", count(job.units_parked)),
  ]);
  redraw();
}

find(".legend", section).append(
  ...STATES.map((state, i) => element("li", { class: state }, NAMES[i])),
);

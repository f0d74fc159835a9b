// Fills the panels of one job's page: its totals, a campaign's levels, and a window's offsets.
import { numericChoice } from "./address.js";
import { fetchView } from "./api.js";
import { element, figure, find, link, progress, showHeading, tile, update } from "./dom.js";
import { count, counted, grouped, moment, percent, seconds, sentence } from "./format.js";
import { jobRates, jobTags, timeLeft } from "./jobs.js";
import { list } from "./list.js";
import { ranges } from "./number.js";

const showOffsets = list("offsets", "", 50);

/** @param {JobDetails} job */
function showLevels({ levels = [], numbers_ended = 0 }) {
  const rows = levels.map(({ bits, numbers }) => ({ name: `Searched to ${bits} bits`, numbers }));
  if (numbers_ended) rows.push({ name: "Ended by a find", numbers: numbers_ended });
  const all = rows.reduce((sum, each) => sum + each.numbers, 0);
  update(
    find("#levels tbody"),
    rows.map(({ name, numbers }) =>
      element(
        "tr",
        { "data-key": name },
        element("td", {}, name),
        figure(counted(numbers, "number")),
        element("td", {}, progress(numbers / all, percent(numbers / all))),
      ),
    ),
  );
  return rows.length > 0;
}

/** @param {JobDetails} job */
function showParked({ id, parked }) {
  const spans = parked.map(({ begin, end, reason }) =>
    element(
      "li",
      {},
      element("h3", {}, `The span from ${begin} to ${end} is parked`),
      element("p", { class: "cause" }, sentence(`it failed on several machines: ${reason}`)),
      element(
        "p",
        { class: "cure" },
        "If the machines were at fault: ",
        element("code", {}, `divvy job resume ${id}`),
      ),
    ),
  );
  update(find("#trouble ul"), spans.slice(0, 3));
  return spans.length > 0;
}

/**
 * Returns the panels that the job has, apart from its map and its finds.
 * @param {JobDetails} job
 */
export function showJob(job) {
  const [main, ...others] = job.found;
  const [speed, credit] = jobRates(job);
  showHeading(
    [job.title, ...jobTags(job)],
    [`Job ${job.id} · ${job.search} · added ${moment(seconds(job.added_at))}`],
  );
  update(find("#summary"), [
    tile(
      "Progress",
      percent(job.progress),
      "",
      `${counted(job.units_done, "unit")} done`,
      job.work_reused > 0 && `${percent(Math.min(job.work_reused / job.work, 1))} from other jobs`,
    ),
    tile("Rate", job.rate ? speed.replace(/ \S+$/, "") : "–", job.rate ? speed.replace(/.* /, "") : "", credit),
    tile(
      /^\d/.test(timeLeft(job)) ? "Time left" : "State",
      timeLeft(job),
      "",
      job.finished_at !== null && moment(seconds(job.finished_at)),
      job.checks_waiting > 0 && `${counted(job.checks_waiting, "second run")} waiting`,
    ),
    tile(
      "Found",
      count(main.count),
      main.count === 1 ? main.noun : `${main.noun}s`,
      ...others.map((each) => counted(each.count, each.noun)),
    ),
  ]);
  const extras = [showParked(job) && "trouble", showLevels(job) && "levels"];
  return ["heading", "summary", ...extras, job.offsets !== undefined && "offsets"];
}

/** @param {OffsetRow} row */
function offsetItem({ offset, number, smallest, factor_count }) {
  return element(
    "li",
    { class: smallest ? "" : "unfactored" },
    link("number", number, offset.replace(/^\d/, "+$&")),
    smallest ? element("code", {}, smallest.factor) : element("span", {}, "no factor"),
    factor_count > 1 && element("small", {}, `and ${count(factor_count - 1)} more`),
  );
}

/**
 * @param {number} job
 * @param {WindowReport} window
 */
export async function refreshOffsets(job, window) {
  const skip = numericChoice("offsets");
  const view = await fetchView("offsets", { job, skip });
  const first = window.first_without_factor.slice(0, 20);
  const more = `${first.length}` === window.without_factor ? "" : ", …";
  find("#offsets .remark").textContent = [
    `Without a factor: ${grouped(window.without_factor)} of ${grouped(window.count)}`,
    first.length ? ` (${first.join(", ")}${more}).` : ".",
    window.searched.length ? ` All are searched ${ranges(window.searched)}.` : "",
  ].join("");
  showOffsets(view.offsets.map(offsetItem), skip, view);
}

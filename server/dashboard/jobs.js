// Lists the jobs, and tracks which job's coverage is shown. The page's address holds that choice,
// as #job-ID.
import { refreshNow } from "./api.js";
import { showCoverage } from "./coverage.js";
import { blank, element, figure, find, progress } from "./dom.js";
import { ago, count, counted, duration, percent, rate } from "./format.js";
import { list } from "./list.js";

let chosen = 0; // the job that the reader has chosen, or 0
let first = 0; // the first job in the list, which is shown until the reader chooses

function readAddress() {
  chosen = Number(/^#job-(\d{1,9})$/.exec(location.hash)?.[1] ?? chosen);
}

/** @param {JobRow} job */
function tags(job) {
  /**
   * @param {string} tone
   * @param {string} text
   */
  const tag = (tone, text) => element("span", { class: `tag ${tone}` }, text);
  return [
    !job.complete && job.state !== "active" && tag(job.state === "paused" ? "warn" : "", job.state),
    !job.complete && job.priority !== 0 && tag("", `priority ${job.priority}`),
    job.units_parked > 0 && tag("bad", `${count(job.units_parked)} parked`),
  ];
}

/** @param {JobRow} job */
function rateCell(job) {
  if (!job.rate) return blank();
  const credit = job.rate * 86400 * job.ghz_days_per_work;
  const shown = credit < 100 ? credit.toFixed(1) : count(credit);
  return figure(
    rate(job.rate, job.unit),
    credit > 0 && element("small", {}, `${shown} GHz-days/day`),
  );
}

/**
 * @param {JobRow} job
 * @param {number} now
 */
function timeCell(job, now) {
  if (job.finished_at) {
    const complete = element("span", { class: "good" }, "Complete");
    return figure(complete, element("small", {}, ago(job.finished_at, now)));
  }
  if (job.state === "active" && !job.units_leased)
    return element("td", { class: "figure soft" }, "Waiting");
  if (job.eta_seconds === null) return blank();
  return element("td", { class: "figure left" }, duration(job.eta_seconds));
}

/**
 * @param {JobRow} job
 * @param {number} now
 */
function row(job, now) {
  const [main, ...others] = job.found.map((each) => counted(each.count, each.noun));
  return element(
    "tr",
    { "data-key": job.id, class: job.id === (chosen || first) ? "chosen" : "" },
    element(
      "td",
      {},
      element("a", { href: `#job-${job.id}` }, job.title),
      ...tags(job),
      element("small", {}, `Job ${job.id} · ${job.search}`),
    ),
    element("td", {}, progress(job.progress, percent(job.progress))),
    rateCell(job),
    timeCell(job, now),
    element("td", { class: "figure found" }, main, element("small", {}, others.join(", "))),
  );
}

const refreshList = list("jobs", "There are no jobs.", (view) => {
  first = view.jobs[0]?.id ?? first;
  return view.jobs.map((job) => row(job, view.as_of));
});

export async function refreshJobs() {
  await refreshList();
  if (chosen && (await showCoverage(chosen))) return;
  chosen = 0;
  if (first) await showCoverage(first);
}

find("#jobs tbody").addEventListener("click", ({ target }) => {
  const key = /** @type {Element} */ (target).closest("tr")?.dataset.key;
  if (key) location.hash = `job-${key}`;
});
addEventListener("hashchange", () => {
  readAddress();
  if (location.hash.startsWith("#job-")) find("#coverage").scrollIntoView({ block: "nearest" });
  refreshNow();
});
readAddress();

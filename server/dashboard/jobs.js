// Lists the jobs.
import { numericChoice } from "./address.js";
import { fetchView } from "./api.js";
import { blank, card, element, figure, link, progress, tag } from "./dom.js";
import { ago, count, counted, duration, ghzDays, percent, rate } from "./format.js";
import { list } from "./list.js";

const show = list("jobs", "There are no jobs.");

/** @param {JobRow} job */
export function jobTags(job) {
  return [
    !job.complete && job.state !== "active" && tag(job.state === "paused" ? "warn" : "", job.state),
    !job.complete && job.priority !== 0 && tag("", `priority ${job.priority}`),
    job.checks_leased > 0 && tag("", `${counted(job.checks_leased, "second run")} out`),
    job.units_parked > 0 && tag("bad", `${count(job.units_parked)} parked`),
  ];
}

/**
 * Gives the rate, and then the same in GHz-days a day if those apply.
 * @param {JobRow} job
 */
export function jobRates(job) {
  const credit = job.rate * 86400 * job.ghz_days_per_work;
  return [rate(job.rate, job.unit), credit > 0 ? `${ghzDays(credit)} GHz-days/day` : ""];
}

/**
 * Only an active job that is being worked on has a time left.
 * @param {JobRow} job
 */
export function timeLeft(job) {
  if (job.complete) return "Complete";
  if (job.state !== "active") return job.state === "paused" ? "Paused" : "Cancelled";
  if (!job.units_leased) return "Waiting";
  return job.eta_seconds === null ? "Unknown" : duration(job.eta_seconds);
}

/**
 * @param {JobRow} job
 * @param {number} now
 */
function row(job, now) {
  const [main, ...others] = job.found.map((each) => counted(each.count, each.noun));
  const [speed, credit] = jobRates(job);
  const tone = job.complete ? "good" : /^\d/.test(timeLeft(job)) ? "left" : "soft";
  return element(
    "tr",
    { "data-key": job.id },
    element(
      "td",
      {},
      link("job", job.id, job.title),
      ...jobTags(job),
      element("small", {}, `Job ${job.id} · ${job.search}`),
    ),
    element("td", {}, progress(job.progress, percent(job.progress))),
    job.rate ? figure(speed, element("small", {}, credit)) : blank(),
    figure(
      element("span", { class: tone }, timeLeft(job)),
      job.finished_at !== null && element("small", {}, ago(job.finished_at, now)),
    ),
    element("td", { class: "figure found" }, main, element("small", {}, others.join(", "))),
  );
}

/** @param {JobRow} job */
export const jobCard = (job) =>
  card([link("job", job.id, `Job ${job.id}: ${job.title}`), ...jobTags(job)], []);

/** @param {{ match?: string }} filter */
export async function refreshJobs(filter) {
  const skip = numericChoice("jobs");
  const view = await fetchView("jobs", { ...filter, skip });
  show(
    view.jobs.map((job) => row(job, view.as_of)),
    skip,
    view,
  );
  return view.jobs;
}

// The pages. Each fills some of the panels of index.html, and says which to show.
import { choice, here } from "./address.js";
import { CallError, fetchJson, fetchView } from "./api.js";
import { refreshCoverage } from "./coverage.js";
import { element, find, showHeading, update, userText } from "./dom.js";
import { refreshFindings, showWholeFinding } from "./findings.js";
import { refreshOffsets, showJob } from "./job.js";
import { jobCard, refreshJobs } from "./jobs.js";
import { checkInvite, showJoining } from "./joining.js";
import { numberCard } from "./number.js";
import { showSummary } from "./summary.js";
import { refreshThroughput } from "./throughput.js";
import { refreshTrouble } from "./trouble.js";
import { refreshVolunteers, showVolunteer, volunteerCard } from "./volunteers.js";
import { refreshWorkers } from "./workers.js";

/** @typedef {{ title: string, panels: (string | false)[] }} Shown */

/** @param {(string | false)[]} ids */
export function showPanels(ids) {
  for (const panel of find("main").children) panel.toggleAttribute("hidden", !ids.includes(panel.id));
}

/** @param {string} subject */
function idIn(subject) {
  if (/^[1-9]\d{0,8}$/.test(subject)) return Number(subject);
  throw new CallError(404, `there is nothing with the number “${subject}”`);
}

/** @returns {Promise<Shown>} */
async function frontPage() {
  const summary = await fetchView("summary");
  showJoining(null);
  if (!summary.searches.length) {
    const [troubles, workers] = await Promise.all([refreshTrouble(), refreshWorkers({})]);
    const panels = [troubles > 0 && "trouble", workers.length > 0 && "workers"];
    return { title: "", panels: [...panels, "about", "welcome", "joining"] };
  }
  showSummary(summary);
  const [troubles] = await Promise.all([
    refreshTrouble(),
    refreshJobs({}).then(([first]) => first && refreshCoverage(first)),
    refreshThroughput(summary),
    refreshFindings({ list: "notable" }),
    refreshVolunteers(summary, ""),
    refreshWorkers({}),
  ]);
  const lists = ["jobs", "coverage", "throughput", "findings", "volunteers", "workers"];
  return { title: "", panels: [troubles > 0 && "trouble", "about", "summary", ...lists, "joining"] };
}

/**
 * @param {string} subject
 * @returns {Promise<Shown>}
 */
async function jobPage(subject) {
  const job = await fetchView("job", { job: idIn(subject) });
  const panels = showJob(job);
  await Promise.all([
    refreshCoverage(job),
    refreshFindings({ job: job.id, list: choice("list") || "notable" }, job.found),
    job.offsets && refreshOffsets(job.id, job.offsets),
  ]);
  return { title: job.title, panels: [...panels, "coverage", "findings"] };
}

/**
 * @param {string} name
 * @returns {Promise<Shown>}
 */
async function numberPage(name) {
  /** @type {NumberReport} */
  const number = await fetchJson(`v1/numbers/${encodeURIComponent(name)}`);
  update(find("#exact"), [numberCard(number)]);
  const [jobs, verdicts] = await Promise.all([
    refreshJobs({ match: number.number }),
    refreshFindings({ match: `"${number.number}"`, list: "verdicts" }),
  ]);
  const lists = [jobs.length > 0 && "jobs", verdicts.length > 0 && "findings"];
  return { title: number.number, panels: ["exact", ...lists] };
}

/**
 * @param {string} volunteer
 * @returns {Promise<Shown>}
 */
async function volunteerPage(volunteer) {
  const view = await fetchView("volunteer", { volunteer });
  showVolunteer(view);
  await Promise.all([refreshFindings({ volunteer, list: "notable" }), refreshWorkers({ volunteer })]);
  const credit = view.credits.length > 0 && "credit";
  return { title: view.name, panels: ["heading", "summary", credit, "findings", "workers"] };
}

/**
 * @param {string} subject
 * @returns {Promise<Shown>}
 */
async function findingPage(subject) {
  const view = await fetchView("findings", { id: idIn(subject) });
  if (!view.findings.length) throw new CallError(404, `there is no finding ${subject}`);
  return { title: showWholeFinding(view.findings[0], view.as_of), panels: ["heading", "whole"] };
}

/**
 * The exact matches come first, as cards. The lists below them have whatever holds the text.
 * @param {string} match
 * @returns {Promise<Shown>}
 */
async function searchPage(match) {
  const summary = await fetchView("summary");
  const [{ numbers }, jobs, volunteers, workers, findings] = await Promise.all([
    fetchView("numbers", { match }),
    refreshJobs({ match }),
    refreshVolunteers(summary, match),
    refreshWorkers({ match }),
    // Reading every factor is costly, and only digits can match one. A number's card has its own.
    refreshFindings({ match, list: /^\d+$/.test(match) ? "" : "verdicts" }),
  ]);
  const cards = [
    ...volunteers.filter((each) => each.exact).map(volunteerCard),
    ...numbers.map(numberCard),
    ...jobs.filter((each) => each.exact).map(jobCard),
  ];
  update(find("#exact"), cards);
  const lists = Object.entries({ exact: cards, jobs, volunteers, workers, findings });
  const panels = lists.filter(([, rows]) => rows.length).map(([id]) => id);
  const help = "Try a number such as M67 or 10^^10+23, an exponent, a factor, a job or a name.";
  showHeading(
    [panels.length ? "Results for “" : "Nothing matches “", userText(match), "”"],
    [!panels.length && element("span", {}, help)],
  );
  return { title: match, panels: ["heading", ...panels] };
}

/**
 * @param {string} secret
 * @returns {Promise<Shown>}
 */
async function joinPage(secret) {
  showJoining(secret ? await checkInvite(secret) : null);
  return { title: "Join", panels: ["about", "joining"] };
}

/** @type {Map<string, (subject: string) => Promise<Shown>>} */
const PAGES = new Map([
  ["", frontPage],
  ["job", jobPage],
  ["number", numberPage],
  ["volunteer", volunteerPage],
  ["finding", findingPage],
  ["search", searchPage],
  ["join", joinPage],
]);

/** @param {About} about */
export async function refreshPage(about) {
  const { page, subject } = here();
  const fill = PAGES.get(page);
  if (!fill) throw new CallError(404, "the dashboard has no such page");
  document.body.dataset.page = page || "front";
  const { title, panels } = await fill(subject);
  document.title = [title, about.title || "divvy"].filter(Boolean).join(" · ");
  showPanels(panels);
}

// Keeps the page up to date while it is in view, and says so when it cannot.
import { Refusal, feed, hasToken, refreshNow, useToken } from "./api.js";
import { find } from "./dom.js";
import { refreshFindings } from "./findings.js";
import { clock } from "./format.js";
import { refreshJobs } from "./jobs.js";
import { showSummary } from "./summary.js";
import { refreshThroughput } from "./throughput.js";
import { refreshVolunteers } from "./volunteers.js";
import { refreshWorkers } from "./workers.js";

const PERIOD_MS = 3000;

/** @type {Summary} */
let summary;
let timer = 0;
let heardAt = 0;

const loadSummary = feed("summary", (view) => (summary = view));

/**
 * @param {string} tone
 * @param {string} word
 * @param {string} [trouble]
 */
function showPulse(tone, word, trouble = "") {
  Object.assign(find("#pulse"), { className: `status ${tone}`, textContent: word });
  const notice = find("#trouble");
  notice.hidden = !trouble;
  if (notice.textContent !== trouble) notice.textContent = trouble;
}

async function refreshPanels() {
  await loadSummary();
  if (!summary) return; // overtaken by a later round
  const hasJobs = summary.searches.length > 0;
  document.body.dataset.state = hasJobs ? "busy" : "empty";
  find("#version").textContent = `divvy ${summary.version}`;
  const panels = [refreshWorkers()];
  if (hasJobs) {
    showSummary(summary);
    panels.push(
      refreshFindings(),
      refreshThroughput(summary),
      refreshVolunteers(summary),
      refreshJobs(),
    );
  }
  await Promise.all(panels);
  heardAt = Date.now() / 1000;
  showPulse("good", "Live");
}

/** @param {unknown} error */
function showFailure(error) {
  if (error instanceof Refusal && error.status === 401) {
    document.body.dataset.state = "locked";
    find("#gate .refusal").textContent = hasToken()
      ? "That token is wrong, or has been revoked."
      : "";
    showPulse("", "Private");
    return;
  }
  const cause =
    error instanceof Refusal
      ? `The last update failed: ${error.message}.`
      : "The coordinator does not answer.";
  showPulse(
    "warn",
    "Retrying",
    `${cause}${heardAt ? ` These figures are from ${clock(heardAt)}.` : ""}`,
  );
  console.warn(error);
}

async function refresh() {
  clearTimeout(timer);
  await refreshPanels().catch(showFailure);
  clearTimeout(timer);
  if (!document.hidden && document.body.dataset.state !== "locked")
    timer = setTimeout(refresh, PERIOD_MS);
}

find("#gate").addEventListener("submit", (event) => {
  event.preventDefault();
  const box = /** @type {HTMLInputElement} */ (find("#gate input"));
  // A header cannot hold more than this, and no token does.
  useToken(box.value.trim().replace(/[^ -~]/g, "?"));
  box.value = "";
  refreshNow();
});
for (const place of document.querySelectorAll(".address"))
  place.textContent = (location.origin + location.pathname).replace(/\/$/, "");
document.addEventListener("refresh", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();

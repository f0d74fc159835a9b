// The dashboard's entry point. It refreshes every panel while the page is in view, shows a notice
// when a refresh fails, and asks for a token if the coordinator is private.
import { HttpError, hasToken, refreshNow, useToken, viewLoader } from "./api.js";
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
let refreshedAt = 0;

const loadSummary = viewLoader("summary", (view) => (summary = view));

/**
 * @param {string} tone
 * @param {string} word
 * @param {string} [trouble]
 */
function showConnection(tone, word, trouble = "") {
  Object.assign(find("#connection"), { className: `status ${tone}`, textContent: word });
  const notice = find("#trouble");
  notice.hidden = !trouble;
  if (notice.textContent !== trouble) notice.textContent = trouble;
}

async function refreshPanels() {
  await loadSummary();
  if (!summary) return; // A later refresh has replaced this one.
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
  refreshedAt = Date.now() / 1000;
  showConnection("good", "Live");
}

/** @param {unknown} error */
function showFailure(error) {
  if (error instanceof HttpError && error.status === 401) {
    document.body.dataset.state = "locked";
    find("#sign-in .refusal").textContent = hasToken()
      ? "That token is wrong, or has been revoked."
      : "";
    showConnection("", "Private");
    return;
  }
  const cause =
    error instanceof HttpError
      ? `The last update failed: ${error.message}.`
      : "The coordinator does not answer.";
  showConnection(
    "warn",
    "Retrying",
    `${cause}${refreshedAt ? ` These figures are from ${clock(refreshedAt)}.` : ""}`,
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

find("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const box = /** @type {HTMLInputElement} */ (find("#sign-in input"));
  // An HTTP header takes only printable ASCII, and no token has other characters.
  useToken(box.value.trim().replace(/[^ -~]/g, "?"));
  box.value = "";
  refreshNow();
});
for (const place of document.querySelectorAll(".address"))
  place.textContent = (location.origin + location.pathname).replace(/\/$/, "");
document.addEventListener("refresh", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();

// The dashboard's entry point. It refreshes the page that the address names while that is in view,
// warns when a refresh fails, and asks for a token if the coordinator is private.
import { addressOf, here, server } from "./address.js";
import { CallError, Superseded, beginRound, fetchText, hasToken, useToken } from "./api.js";
import { find } from "./dom.js";
import { moment, sentence, shellWord } from "./format.js";
import { loadAbout, showJoining } from "./joining.js";
import { refreshPage, showPanels } from "./pages.js";

const [PERIOD_MS, TYPING_MS] = [3000, 250];

const box = /** @type {HTMLInputElement} */ (find("#search input"));
let timer = 0;
let typing = 0;
let refreshedAt = 0;
let shownPlace = ""; // the address of the panels that are shown, without its choices

/**
 * @param {string} tone
 * @param {string} word
 * @param {string} [warning]
 */
function showConnection(tone, word, warning = "") {
  Object.assign(find("#connection"), { className: `status ${tone}`, textContent: word });
  const notice = find("#warning");
  notice.hidden = !warning;
  if (notice.textContent !== warning) notice.textContent = warning;
  document.body.classList.toggle("stale", warning !== "");
}

/** @param {boolean} mayRead */
function showControls(mayRead) {
  for (const control of document.querySelectorAll("#search, footer a"))
    control.toggleAttribute("hidden", !mayRead);
  find("#sign-out").hidden = !mayRead || !hasToken();
}

function askForToken() {
  showPanels(["about", "sign-in", "joining"]);
  showJoining(null);
  showControls(false);
  find("#sign-in .refusal").textContent = hasToken()
    ? "That token is wrong, or has been revoked."
    : "";
  showConnection("", "Private");
}

/** @param {unknown} error */
function showFailure(error) {
  const cause = !(error instanceof CallError)
    ? `This page failed to draw itself (${error}).`
    : error.status
    ? `The last update failed: ${error.message}.`
    : "The coordinator does not answer.";
  const age = refreshedAt ? ` What you see is from ${moment(refreshedAt)}.` : "";
  showConnection("warn", "Retrying", cause + age);
  console.warn(error);
}

/** Returns false if there is no point in refreshing again until the reader does something. */
async function refreshOnce() {
  const about = await loadAbout();
  const mayRead = !about.private || hasToken();
  try {
    if (!mayRead && here().page !== "join") return askForToken(), false;
    await refreshPage(about);
  } catch (error) {
    if (!(error instanceof CallError) || ![400, 401, 404].includes(error.status)) throw error;
    if (error.status === 401) return askForToken(), false;
    find("#missing p").textContent = sentence(error.message);
    showPanels(["missing"]);
  }
  showControls(mayRead);
  refreshedAt = Date.now() / 1000;
  showConnection("good", "Live");
  return true;
}

async function refresh() {
  clearTimeout(timer);
  beginRound();
  const [main, place] = [find("main"), location.hash.split("?")[0]];
  const hasMoved = place !== shownPlace;
  if (hasMoved) showPanels([]);
  shownPlace = place;
  main.setAttribute("aria-busy", "true");
  let goesOn = true;
  try {
    goesOn = await refreshOnce();
  } catch (error) {
    if (error instanceof Superseded) return;
    showFailure(error);
  }
  main.setAttribute("aria-busy", "false");
  if (goesOn && !document.hidden) timer = setTimeout(refresh, PERIOD_MS);
}

function follow() {
  const { page, subject } = here();
  const sought = page === "search" ? subject : "";
  if (box.value.trim() !== sought) box.value = sought;
  clearTimeout(typing);
  refresh();
}

/** One search is one step of the history, however many keys it takes to type. */
function search() {
  const address = box.value.trim() ? addressOf("search", box.value.trim()) : "#";
  if (here().page === "search") location.replace(address);
  else if (address !== "#") location.hash = address;
}

/** @param {string} token */
function signIn(token) {
  // An HTTP header takes only printable ASCII, and no token has other characters.
  useToken(token.trim().replace(/[^ -~]/g, "?"));
  refresh();
}

box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS);
});
find("#search").addEventListener("submit", (event) => (event.preventDefault(), search()));
find("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const entry = /** @type {HTMLInputElement} */ (find("#sign-in input"));
  signIn(entry.value);
  entry.value = "";
});
find("#sign-out").addEventListener("click", () => signIn(""));

// A plain link would not send the token, so its text is fetched and then opened.
for (const link of document.querySelectorAll("footer a"))
  link.addEventListener("click", (event) => {
    if (!hasToken()) return;
    event.preventDefault();
    fetchText(link.getAttribute("href") ?? "").then((text) => {
      location.href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
    }, showFailure);
  });
for (const place of document.querySelectorAll(".address")) place.textContent = shellWord(server);
addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
follow();

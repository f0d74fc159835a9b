// Lists findings of every kind, the newest first: factors, primes, and whatever else a search
// reports.
import { numericChoice } from "./address.js";
import { fetchView } from "./api.js";
import { element, find, finder, link, showHeading, tag, timeCell, update } from "./dom.js";
import { ago, count, moment, seconds } from "./format.js";
import { list } from "./list.js";
import { showTabs } from "./picker.js";

const show = list("findings", "Nothing has been found yet.");
let seen = { place: "", newest: Infinity }; // the greatest id that this page has shown

/** @param {string} key */
const spaced = (key) => key.replaceAll("_", " ");

/**
 * A finding's entry is a number's name, or an object whose first member says what it is about.
 * @param {FindingRow} finding
 */
function read({ entry, list }) {
  const { number, ...members } = typeof entry === "string" ? { number: entry } : entry;
  const pairs = Object.entries(members).filter(([, value]) => value !== null && value !== "");
  const subject = `${number ?? pairs.shift()?.join(" ")}`;
  const main = pairs.find(([key]) => key === "factor" || key === "value");
  const words = main
    ? `${main[1]}`
    : pairs.map(([key, value]) => `${spaced(key)} ${value}`).join(", ");
  const kind = list !== "factors" && tag("", spaced(list).replace(/s$/, ""));
  return { subject, isNumber: number !== undefined, words, kind };
}

/**
 * @param {FindingRow} finding
 * @param {number} now
 */
function row(finding, now) {
  const { subject, isNumber, words, kind } = read(finding);
  return element(
    "tr",
    { "data-key": finding.id, class: finding.id > seen.newest ? "arrived" : "" },
    element(
      "td",
      {},
      isNumber && !finding.shortened ? link("number", subject) : link("job", finding.job, subject),
      kind,
      words !== "" && element("code", {}, words),
      finding.shortened && element("small", {}, link("finding", finding.id, "Show it whole")),
    ),
    element("td", { class: "finder" }, ...finder(finding, "")),
    timeCell(finding.found_at, now),
  );
}

/**
 * The pages after the first leave out whatever has been found since, so that they hold still.
 * @param {{ job?: number, volunteer?: string, match?: string, list?: string }} filter
 * @param {JobRow["found"]} lists  those of the job, which the reader may choose among
 */
export async function refreshFindings(filter, lists = []) {
  const tabs = lists.map((each) => [each.list, `${count(each.count)} ${each.noun}s`]);
  showTabs("findings", "list", [["", "Notable"], ...(tabs.length > 1 ? tabs : [])]);
  const skip = numericChoice("findings");
  const upto = skip && numericChoice("upto");
  const view = await fetchView("findings", { ...filter, skip, upto });
  const newest = Math.max(0, ...view.findings.map((each) => each.id));
  if (seen.place !== location.hash) seen = { place: location.hash, newest };
  const rows = view.findings.map((finding) => row(finding, view.as_of));
  show(rows, skip, view, { upto: upto || (filter.match ? 0 : newest) });
  seen.newest = Math.max(seen.newest, newest);
  return view.findings;
}

/**
 * Fills the page of one finding, and returns its title.
 * @param {FindingRow} finding
 * @param {number} now
 */
export function showWholeFinding(finding, now) {
  const { subject, words, kind } = read(finding);
  const time = `${moment(seconds(finding.found_at))} (${ago(finding.found_at, now)})`;
  showHeading(
    [subject, kind],
    [link("job", finding.job, `Job ${finding.job}`), " · found ", ...finder(finding, "by "), `, ${time}`],
  );
  update(find("#whole"), [element("pre", {}, words || subject)]);
  return subject;
}

// Lists the newest findings of every kind: factors, primes, and whatever else a search reports.
import { element, userText } from "./dom.js";
import { ago } from "./format.js";
import { list } from "./list.js";

let newest = Infinity; // the greatest id that has been shown

/** @param {string} key */
const spaced = (key) => key.replaceAll("_", " ");

/**
 * A finding's entry is a number's name, or an object whose first member says what it is about.
 * @param {FindingRow} finding
 */
function cells({ entry, list, job }) {
  const { number, ...members } = typeof entry === "string" ? { number: entry } : entry;
  const pairs = Object.entries(members).filter(([, value]) => value !== null && value !== "");
  const subject = number ?? pairs.shift()?.join(" ");
  const main = pairs.find(([key]) => key === "factor" || key === "value");
  const words = main
    ? `${main[1]}`
    : pairs.map(([key, value]) => `${spaced(key)} ${value}`).join(", ");
  const tag =
    list !== "factors" && element("span", { class: "tag" }, spaced(list).replace(/s$/, ""));
  return [
    element("td", { title: `Job ${job}` }, userText(`${subject}`)),
    element("td", {}, words !== "" && element("code", {}, words), tag),
  ];
}

export const refreshFindings = list("findings", "Nothing has been found yet.", (view) => {
  const rows = view.findings.map((finding) =>
    element(
      "tr",
      { "data-key": finding.id, class: finding.id > newest ? "arrived" : "" },
      ...cells(finding),
      element(
        "td",
        { class: "figure soft", title: finding.found_at },
        ago(finding.found_at, view.as_of),
      ),
    ),
  );
  newest = Math.max(newest === Infinity ? 0 : newest, view.findings[0]?.id ?? 0);
  return rows;
});

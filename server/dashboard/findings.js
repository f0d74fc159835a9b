// The newest findings of every list: factors, primes, and whatever else a search reports.
import { element, foreign } from "./dom.js";
import { ago } from "./format.js";
import { list } from "./list.js";

let newest = Infinity; // the greatest id that has been shown

/**
 * "probable_primes" gives "probable prime".
 * @param {string} name
 */
const kindOf = (name) => name.replaceAll("_", " ").replace(/s$/, "");

/** @param {FindingRow} finding */
function cells({ entry, list, job }) {
  /** @type {Record<string, unknown>} */
  const members = typeof entry === "object" ? entry : { value: entry };
  const { number, factor, ...rest } = members;
  const tag = list !== "factors" && element("span", { class: "tag" }, kindOf(list));
  const words = Object.entries(rest).map(([key, value]) =>
    key === "value" ? `${value}` : `${key} ${value}`,
  );
  const found = factor === undefined ? words.join(", ") : `${factor}`;
  return [
    element(
      "td",
      { title: `Job ${job}` },
      number === undefined ? `Job ${job}` : foreign(`${number}`),
    ),
    element("td", {}, element("code", {}, found), tag),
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

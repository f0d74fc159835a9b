// Shows all that the ledger knows about one number, as `divvy show` does.
import { card, element, finder, link, tag } from "./dom.js";
import { counted, grouped, moment, seconds } from "./format.js";

/**
 * A power of two is written as one, since that is how bit levels are known.
 * @param {string} digits
 */
function bound(digits) {
  const bits = BigInt(digits).toString(2);
  return /^10{4,}$/.test(bits) ? `2^${bits.length - 1}` : grouped(digits);
}

/** @param {SearchedRange[]} searched */
export const ranges = (searched) =>
  searched
    .map(({ from, below }) =>
      BigInt(from) <= 2 ? `below ${bound(below)}` : `from ${bound(from)} to ${bound(below)}`,
    )
    .join(", ");

/** @param {NumberReport} number */
function verdict({ prime, factors, searched }) {
  if (prime) return tag("good", "proved prime");
  if (!factors.length) return tag("", searched.length ? "searched, no factor" : "never searched");
  const where = searched.length ? "" : ", never searched here";
  return tag("good", counted(factors.length, "factor") + where);
}

/**
 * @param {string} term
 * @param {import("./dom.js").Child[]} details
 */
const entry = (term, ...details) =>
  element("div", {}, element("dt", {}, term), element("dd", {}, ...details));

/** @param {NumberReport["factors"][0]} factor */
function factorEntry({ factor, imported, found_at, ...who }) {
  const found = found_at === null ? [] : ["found ", ...finder(who, "by "), `, ${moment(seconds(found_at))}`];
  const origin = imported && (found.length ? "imported, and also " : "imported");
  return entry("Factor", element("code", {}, factor), element("small", {}, origin, ...found));
}

/**
 * @param {string} term
 * @param {string | null} below
 * @param {number | null} bits
 */
const depth = (term, below, bits) =>
  below !== null && entry(term, `below ${grouped(below)} (${bits} bits)`);

/**
 * A Fermat or double Mersenne number has its ranges in k, and gets an entry for each N or P.
 * @param {string} words
 * @param {SearchedRange[]} all
 */
function rowEntries(words, all) {
  /** @type {Map<string, string[]>} */
  const rows = new Map();
  for (const { row_name, row, k_from, k_below } of all) {
    const term = `${words} ${row_name} = ${row}`;
    if (k_from) rows.set(term, [...(rows.get(term) ?? []), `${k_from}:${k_below}`]);
  }
  return [...rows].map(([term, parts]) => entry(term, `k ${parts.join(", ")}`));
}

/** @param {NumberReport} number */
export function numberCard(number) {
  const { searched_below, imported_below, reached_below } = number;
  const plain = number.searched.filter((each) => !each.k_from);
  const by = plain[0]?.search ? ` by ${plain[0].search}` : "";
  const hasGaps = by !== "" || plain.length > (searched_below === null ? 0 : 1);
  const entries = [
    ...number.factors.map(factorEntry),
    depth("Searched", searched_below, number.searched_bits),
    ...rowEntries("Searched for", number.searched),
    hasGaps && entry(`Ranges searched${by}`, ranges(plain)),
    depth("Imported, not checked", imported_below, number.imported_bits),
    ...rowEntries("Imported for", number.imported ?? []),
    ![searched_below, imported_below].includes(reached_below) &&
      depth("With what was imported", reached_below, number.reached_bits),
    ...number.jobs_to_come.map(({ id, title, state }) =>
      entry("To come", link("job", id, `Job ${id}: ${title}`), state === "paused" && tag("warn", state)),
    ),
  ];
  return card([link("number", number.number), verdict(number)], entries);
}

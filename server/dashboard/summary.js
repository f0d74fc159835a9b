// Shows the four totals at the top of the page: factors, rate, devices and units.
import { element, find, update } from "./dom.js";
import { count, counted, quantity } from "./format.js";

/**
 * @param {string} term
 * @param {string} value
 * @param {string} unit
 * @param {(string | false)[]} notes
 */
function tile(term, value, unit, ...notes) {
  return element(
    "div",
    {},
    element("dt", {}, term),
    element("dd", { class: "value" }, value, element("small", {}, ` ${unit}`)),
    element("dd", { class: "note" }, notes.filter(Boolean).join(" · ")),
  );
}

/**
 * @param {number} value
 * @param {string} words
 */
const ifAny = (value, words) => value > 0 && `${count(value)} ${words}`;

/** @param {Summary} summary  must have at least one search */
export function showSummary({ jobs, workers, searches, ...totals }) {
  const [first, ...others] = searches;
  const alsoBusy = others.filter((each) => each.workers).length;
  const devices = Object.values(workers).reduce((sum, each) => sum + each);
  update(find("#summary"), [
    tile(
      "Factors found",
      count(totals.distinct_factor_count),
      "",
      counted(jobs.active, "active job"),
      ifAny(jobs.complete, "complete"),
    ),
    tile(
      "Rate",
      quantity(first.rate),
      `${first.unit}/s`,
      first.workers ? first.search : "no one is working",
      ifAny(alsoBusy, alsoBusy === 1 ? "other search" : "other searches"),
    ),
    tile(
      "Devices working",
      count(workers.working),
      devices > workers.working ? `of ${count(devices)}` : "",
      counted(totals.volunteers, "volunteer"),
      ifAny(workers.quarantined, "quarantined"),
    ),
    tile(
      "Units done",
      count(totals.units_done),
      "",
      ifAny(totals.results_rejected, "rejected") || "none rejected",
      ifAny(totals.units_parked, "parked"),
    ),
  ]);
}

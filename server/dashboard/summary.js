// Shows the four totals at the top of the front page: factors, rate, devices and units.
import { find, tile, update } from "./dom.js";
import { count, counted, ghzDays, quantity, rate, unitName } from "./format.js";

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
  const isCredited = first.ghz_days_a_day > 0;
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
      isCredited ? ghzDays(first.ghz_days_a_day) : quantity(first.rate),
      isCredited ? "GHz-days/day" : `${unitName(first.unit)}/s`,
      workers.working ? first.search : "no one is working",
      isCredited && rate(first.rate, first.unit),
      ifAny(alsoBusy, alsoBusy === 1 ? "other search" : "other searches"),
    ),
    tile(
      "Devices working",
      count(workers.working),
      devices > workers.working ? `of ${count(devices)}` : "",
      counted(totals.volunteers, "volunteer"),
      workers.quarantined > 0 && `${counted(workers.quarantined, "device")} quarantined`,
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

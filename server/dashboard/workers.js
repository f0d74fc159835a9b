// Lists the workers, with one row for each device. Those in trouble come first, with its cure.
import { numericChoice } from "./address.js";
import { fetchView } from "./api.js";
import { blank, element, figure, link, timeCell, userText } from "./dom.js";
import { count, rate } from "./format.js";
import { list } from "./list.js";
import { adviceLines } from "./trouble.js";

/** @type {Partial<Record<Standing, string>>} */
const TONES = { working: "good", silent: "warn", quarantined: "bad", revoked: "bad" };

const show = list("workers", "No worker has called yet.");

/**
 * @param {WorkerRow} worker
 * @param {number} now
 */
function rows(worker, now) {
  const { id, standing, trouble } = worker;
  const device = element("small", {}, userText(worker.device), " · ", userText(worker.model));
  const main = element(
    "tr",
    { "data-key": id },
    element("td", { class: "name" }, userText(worker.name), device),
    element("td", { class: "name" }, link("volunteer", worker.volunteer)),
    worker.rate ? figure(rate(worker.rate, worker.unit)) : blank(),
    figure(count(worker.units_done)),
    timeCell(worker.seen_at, now),
    element("td", {}, element("span", { class: `status ${TONES[standing] ?? ""}` }, standing)),
  );
  if (!trouble) return [main];
  const advice = element("td", { colspan: 6 }, ...adviceLines(trouble, now));
  return [main, element("tr", { "data-key": `${id} advice`, class: "advice" }, advice)];
}

/** @param {{ match?: string, volunteer?: string }} filter */
export async function refreshWorkers(filter) {
  const skip = numericChoice("workers");
  const view = await fetchView("workers", { ...filter, skip });
  show(
    view.workers.flatMap((worker) => rows(worker, view.as_of)),
    skip,
    view,
  );
  return view.workers;
}

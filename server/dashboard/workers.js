// Lists the workers, with one row for each device.
import { blank, element, figure, userText } from "./dom.js";
import { ago, count, rate } from "./format.js";
import { list } from "./list.js";

const TONES = { working: "good", idle: "", away: "", quarantined: "bad", revoked: "bad" };

/**
 * @param {WorkerRow} worker
 * @param {number} now
 */
function row(worker, now) {
  const device = element("small", {}, " ", userText(worker.device));
  return element(
    "tr",
    { "data-key": worker.id },
    element("td", { class: "name" }, userText(worker.name), device),
    element("td", { class: "name" }, userText(worker.volunteer)),
    element("td", { class: "name soft" }, userText(worker.model)),
    worker.rate ? figure(rate(worker.rate, worker.unit)) : blank(),
    figure(count(worker.units_done)),
    element("td", { class: "figure soft", title: worker.seen_at }, ago(worker.seen_at, now)),
    element(
      "td",
      {},
      element("span", { class: `status ${TONES[worker.standing]}` }, worker.standing),
      worker.quarantine !== null &&
        element("small", { class: "reason" }, userText(worker.quarantine)),
    ),
  );
}

export const refreshWorkers = list("workers", "No worker has called yet.", (view) =>
  view.workers.map((worker) => row(worker, view.as_of)),
);

// Shows whatever needs the operator, each with its cause, its time and its cure.
import { fetchView } from "./api.js";
import { element, find, link, update, userText } from "./dom.js";
import { ago, counted, moment, seconds, sentence } from "./format.js";

/**
 * @param {Advice} advice
 * @param {number} now
 */
export function adviceLines({ cause, since, cure, command }, now) {
  const time = since !== null && ` Since ${moment(seconds(since))} (${ago(since, now)}).`;
  return [
    element("p", { class: "cause" }, userText(sentence(cause)), time),
    element("p", { class: "cure" }, `${cure} `, command !== null && element("code", {}, command)),
  ];
}

/**
 * @param {Trouble} trouble
 * @returns {import("./dom.js").Child[]}
 */
function headline({ kind, job = 0, title, worker = "", device = "", volunteer = "" }) {
  if (kind === "ledger") return ["The coordinator cannot take results"];
  if (kind === "disk") return ["The ledger's disk is nearly full"];
  if (kind === "no workers") return ["No one is working"];
  if (kind === "parked") return [link("job", job, `Job ${job} (${title})`), " cannot finish"];
  const owner = link("volunteer", volunteer);
  return [owner, "'s ", userText(worker), " (", userText(device), `) is ${kind}`];
}

/** Returns how many troubles there are. */
export async function refreshTrouble() {
  const { troubles, more_workers, as_of } = await fetchView("trouble");
  const items = troubles.map((each) =>
    element("li", {}, element("h3", {}, ...headline(each)), ...adviceLines(each, as_of)),
  );
  const more = `And ${counted(more_workers, "more worker")}, at the top of the list of workers.`;
  if (more_workers) items.push(element("li", { class: "soft" }, more));
  update(find("#trouble ul"), items);
  return troubles.length;
}

// Draws the throughput chart: a bar for the work that was accepted in each period.
import { fetchView } from "./api.js";
import { fact, find, shape, update } from "./dom.js";
import { clock, date, quantity, rate, unitName } from "./format.js";
import { searchPicker, showTabs } from "./picker.js";
import { label, outline, plot } from "./plot.js";

/** @typedef {import("./plot.js").Box} Box */

const [SIDE, HEADING, AXIS, TICK_ROOM, DAY] = [54, 24, 18, 80, 86400];

const section = find("#throughput");
const pick = searchPicker("throughput");
const SPANS = ["Hour", "Day", "Month", "Year"].map((name) => [name.toLowerCase(), name]);
/** @type {WorkHistory | null} */
let history = null;
let search = { search: "", unit: "" };
let usual = ""; // the search that was busiest when the page was opened

/**
 * Returns the rate in each period. The first and last are divided only by the time from when the
 * work began, or until it ended, so that a rate does not depend on the length of the periods.
 * @param {WorkHistory} history
 */
function ratesOf({ begin, period_seconds, periods, work, worked }) {
  const [began, ended] = worked[search.search] ?? [0, 0];
  return (work[search.search] ?? Array(periods).fill(0)).map((amount, i) => {
    const from = begin + i * period_seconds;
    return amount / Math.max(Math.min(from + period_seconds, ended) - Math.max(from, began), 1);
  });
}

/**
 * Returns a round distance between grid lines, such that four or fewer steps reach `peak`.
 * @param {number} peak
 */
function stepFor(peak) {
  const power = 10 ** Math.floor(Math.log10(peak / 4));
  return power * ([1, 2, 2.5, 5].find((each) => 4 * each * power >= peak) ?? 10);
}

/**
 * @param {WorkHistory} history
 * @param {Box} area
 */
function drawTimes({ begin, period_seconds, periods }, area) {
  const name = period_seconds * periods > DAY ? date : clock;
  const least = (TICK_ROOM * periods) / area.width;
  const round = periods === 60 ? [10, 20, 30] : [12, 18, 36]; // numbers of periods
  const every = round.find((n) => n >= least) ?? periods;
  const ticks = [];
  for (let i = 0; i < periods; i++) {
    const [time, x] = [begin + i * period_seconds, area.x + (area.width * (i + 0.5)) / periods];
    if ((time / period_seconds) % every === 0 && x < area.x + area.width - 12)
      ticks.push(label(x, area.y + area.height + 16, "middle", name(time)));
  }
  return ticks;
}

/**
 * @param {WorkHistory} history
 * @param {number[]} rates
 * @param {number} pointed  the index of the period under the pointer
 */
function showFacts({ begin, period_seconds, work, worked }, rates, pointed) {
  const total = (work[search.search] ?? []).reduce((sum, each) => sum + each, 0);
  const [began, ended] = worked[search.search] ?? [0, 1];
  const time = begin + pointed * period_seconds;
  const facts = [
    fact("Average", rate(total / Math.max(ended - began, 1), search.unit)),
    fact("Total", `${quantity(total)} ${unitName(search.unit)}`),
  ];
  if (pointed in rates) {
    const when = period_seconds < DAY ? `${date(time)}, ${clock(time)}` : date(time);
    const name = pointed === rates.length - 1 ? "So far" : `From ${when}`;
    facts.push(fact(name, rate(rates[pointed], search.unit)));
  }
  update(find(".facts", section), facts);
  find("svg", section).setAttribute("aria-label", `Work over time: ${quantity(total)} in all`);
}

/**
 * @param {WorkHistory} history
 * @param {Box} size
 * @param {DOMPoint | null} pointer
 */
function draw(history, size, pointer) {
  const rates = ratesOf(history);
  const area = {
    x: SIDE,
    y: HEADING,
    width: size.width - SIDE,
    height: size.height - HEADING - AXIS,
  };
  const across = area.width / rates.length;
  const pointed = pointer ? Math.floor((pointer.x - area.x) / across) : -1;
  const peak = Math.max(...rates);
  showFacts(history, rates, pointed);
  if (!peak)
    return [label(size.width / 2, size.height / 2, "middle", "No work was finished in this time.")];

  const step = stepFor(peak);
  const steps = Math.ceil(peak / step);
  /** @param {number} value */
  const yOf = (value) => Math.round(area.y + area.height * (1 - value / (step * steps)));
  const bars = rates.map((value, i) => {
    const x = Math.round(area.x + i * across);
    const width = Math.round(area.x + (i + 1) * across) - x - 1;
    const height = Math.max(yOf(0) - yOf(value), value ? 1 : 0);
    return outline({ x, y: yOf(0) - height, width, height });
  });
  const rules = Array.from({ length: steps + 1 }, (_, i) => {
    const y = yOf(i * step) + 0.5;
    const rule = shape("line", { class: "rule", x1: area.x, x2: size.width, y1: y, y2: y });
    return [rule, label(SIDE - 8, y + 3.5, "end", quantity(i * step))];
  });
  return [
    label(0, 8, "start", `${unitName(search.unit)} a second`),
    ...rules.flat(),
    ...drawTimes(history, area),
    shape("path", { class: "done", d: bars.slice(0, -1).join("") }),
    shape("path", { class: "done unfinished", d: bars[bars.length - 1] }),
    shape("path", { class: "checked", d: bars[pointed] ?? "" }),
  ];
}

const redraw = plot(section, (size, pointer) => (history ? draw(history, size, pointer) : []));

/** @param {Summary} summary */
export async function refreshThroughput({ searches }) {
  usual ||= searches[0].search;
  search = pick(searches, usual) ?? searches[0];
  history = await fetchView("history", { span: showTabs("throughput", "span", SPANS) });
  redraw();
}

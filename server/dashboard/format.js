// Formats numbers, rates and times for the page.

const PREFIXES = ["", "k", "M", "G", "T", "P", "E", "Z", "Y"];
const [MINUTE, HOUR, DAY, YEAR] = [60, 3600, 86400, 365.25 * 86400];

/** @param {number} value */
export const count = (value) => Math.round(value).toLocaleString("en-US");

/**
 * Counts a noun, as in "1 unit" and "2 units".
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/**
 * Marks the thousands in a whole number of any size.
 * @param {string} text
 */
export const grouped = (text) =>
  /^\d{5,}$/.test(text) ? BigInt(text).toLocaleString("en-US") : text;

/**
 * Rounds to three digits and adds an SI prefix, so 5.93e11 gives "593 G".
 * @param {number} value
 */
export function quantity(value) {
  // Thousands get no prefix, because k is also the name of a candidate's multiplier.
  if (value < 999500) return Number(value.toPrecision(3)).toLocaleString("en-US");
  let step = 0;
  for (; value >= 999.5 && step + 1 < PREFIXES.length; step++) value /= 1000;
  return `${Number(value.toPrecision(3))} ${PREFIXES[step]}`;
}

/**
 * Names what a search's work counts. A bare "k" after a figure would read as "thousand".
 * @param {string} unit
 */
export const unitName = (unit) => (unit === "k" ? "candidates" : unit);

/**
 * @param {number} value
 * @param {string} unit
 */
export const rate = (value, unit) => `${quantity(value)} ${unitName(unit)}/s`;

/** @param {number} value */
export function ghzDays(value) {
  if (value > 0 && value < 0.001) return "<0.001";
  return value < 100 ? `${Number(value.toPrecision(3))}` : count(value);
}

/**
 * Makes one of the coordinator's messages a sentence.
 * @param {string} text
 */
export const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/**
 * Quotes a text, where that is needed, so that a shell takes it as one word.
 * @param {string} text
 */
export const shellWord = (text) =>
  /^[\w./:+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/**
 * The percentage is rounded down, so that only finished work shows 100%.
 * @param {number} share
 */
export function percent(share) {
  if (share === 0 || share === 1) return `${100 * share}%`;
  return share < 0.001 ? "<0.1%" : `${(Math.floor(1000 * share + 1e-9) / 10).toFixed(1)}%`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 1e6 * YEAR) return `${(seconds / YEAR).toExponential(0)} years`;
  if (seconds >= 2 * YEAR) return `${count(seconds / YEAR)} years`;
  if (seconds >= 10 * DAY) return `${count(seconds / DAY)} days`;
  const whole = Math.round(seconds);
  /**
   * @param {number} large
   * @param {number} small
   * @param {string[]} names
   */
  const pair = (large, small, ...names) =>
    `${Math.floor(whole / large)} ${names[0]} ${Math.floor((whole % large) / small)} ${names[1]}`;
  if (whole >= DAY) return pair(DAY, HOUR, "d", "h");
  if (whole >= HOUR) return pair(HOUR, MINUTE, "h", "min");
  return whole >= MINUTE ? `${Math.round(whole / MINUTE)} min` : `${whole} s`;
}

/**
 * Turns a time in ISO 8601 into Unix time.
 * @param {string} time
 */
export const seconds = (time) => Date.parse(time) / 1000;

/**
 * Says how long ago a time was. Pass the coordinator's `now`, as the reader's clock may be wrong.
 * @param {string} time
 * @param {number} now  in Unix time
 */
export function ago(time, now) {
  const seconds = now - Date.parse(time) / 1000;
  if (seconds < MINUTE) return "just now";
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)} min ago`;
  if (seconds < 2 * DAY) return `${Math.floor(seconds / HOUR)} h ago`;
  return `${count(Math.floor(seconds / DAY))} days ago`;
}

/**
 * Gives the time of day in the reader's time zone.
 * @param {number} time  in Unix time
 */
export const clock = (time) =>
  new Date(1000 * time).toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit" });

/** @param {number} time */
export const date = (time) =>
  new Date(1000 * time).toLocaleDateString("en-US", { day: "numeric", month: "short" });

/**
 * Gives the date and the time of day.
 * @param {number} time
 */
export const moment = (time) =>
  `${date(time)}, ${new Date(1000 * time).getFullYear()}, ${clock(time)}`;

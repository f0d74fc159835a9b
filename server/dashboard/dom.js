// Makes and updates the page's elements. Strings always become text nodes, never markup.
import { addressOf } from "./address.js";
import { ago, moment, seconds } from "./format.js";

/** @typedef {Node | string | false} Child */

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
export function find(selector, within = document) {
  const found = within.querySelector(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return /** @type {HTMLElement} */ (found);
}

/**
 * @template {Element} Made
 * @param {Made} made
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  for (const child of children) if (child !== false) made.append(child);
  return made;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Wraps text that a user chose, so that it cannot change the writing direction of its neighbours.
 * @param {string} text
 */
export const userText = (text) => element("bdi", {}, text);

/**
 * @param {Parameters<typeof addressOf>[0]} page
 * @param {string | number} subject
 * @param {string} label
 */
export const link = (page, subject, label = `${subject}`) =>
  element("a", { href: addressOf(page, subject) }, userText(label));

/**
 * Names the volunteer and the machine that found something, if the ledger knows them.
 * @param {Finder} who
 * @param {string} before
 */
export const finder = ({ volunteer, worker }, before) =>
  volunteer === null
    ? []
    : [
        before,
        link("volunteer", volunteer),
        element("span", { class: "machine" }, " on ", userText(worker ?? "")),
      ];

/**
 * @param {string} tone
 * @param {string} text
 */
export const tag = (tone, text) => element("span", { class: `tag ${tone}` }, text);

/**
 * @param {string} time
 * @param {number} now
 */
export const timeCell = (time, now) =>
  element("td", { class: "figure time" }, ago(time, now), element("small", {}, moment(seconds(time))));

/**
 * @param {Child[]} title
 * @param {Child[]} entries  of a description list
 */
export const card = (title, entries) =>
  element(
    "section",
    { class: "card" },
    element("header", {}, element("h2", {}, ...title)),
    element("dl", {}, ...entries),
  );

/**
 * One of the totals at the top of a page.
 * @param {string} term
 * @param {string} value
 * @param {string} unit
 * @param {(string | false)[]} notes
 */
export const tile = (term, value, unit, ...notes) =>
  element(
    "div",
    {},
    element("dt", {}, term),
    element("dd", { class: "value" }, value, " ", element("small", {}, unit)),
    element("dd", { class: "note" }, notes.filter(Boolean).join(" · ")),
  );

/**
 * @param {Child[]} title
 * @param {Child[]} details
 */
export const showHeading = (title, details) =>
  update(find("#heading"), [element("h2", {}, ...title), element("p", {}, ...details)]);

/** @param {Child[]} children */
export const figure = (...children) => element("td", { class: "figure" }, ...children);

export const blank = () => element("td", { class: "figure soft blank" }, "–");

/**
 * @param {number} share
 * @param {string} label
 */
export function progress(share, label) {
  const filled = element("span", {});
  filled.style.width = `${(100 * share).toFixed(2)}%`;
  const bar = element("span", { class: "bar" }, filled);
  return element("div", { class: "progress" }, bar, element("span", {}, label));
}

/**
 * @param {string} term
 * @param {string} value
 */
export const fact = (term, value) =>
  element("div", {}, element("dt", {}, term), element("dd", {}, value));

/**
 * Gives `parent` these children. Unchanged nodes are kept, so that a selection or the focus
 * outlives an update. Rows are matched by `data-key`, and other nodes by position.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function update(parent, children) {
  /**
   * @param {Element} child
   * @param {number} index
   */
  const keyOf = (child, index) => child.getAttribute("data-key") ?? `#${index}`;
  const old = new Map([...parent.children].map((child, index) => [keyOf(child, index), child]));
  const wanted = children.map((child, index) => {
    const before = old.get(keyOf(child, index));
    if (!before || before.isEqualNode(child)) return before ?? child;
    if (child.tagName !== "TR") return child;
    before.className = child.className;
    update(before, [...child.children]);
    return before;
  });
  for (const child of old.values()) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
  });
}

// Shows a view's rows in a panel, one page at a time. The page's address says which.
import { addressWith } from "./address.js";
import { element, find, update } from "./dom.js";
import { count } from "./format.js";

const MOST_SKIPPED = 999999999;

/**
 * Sets up a panel's list, and returns the function that fills it.
 * @param {string} id  the panel's, which is also the name of the choice of how many rows to skip
 * @param {string} whenEmpty
 * @param {number} size  the rows in a page
 */
export function list(id, whenEmpty, size = 10) {
  const panel = find(`#${id}`);
  const body = find("tbody, ul", panel);
  const nothing = element("p", { class: "nothing", hidden: "" });
  const pager = element("nav", { class: "pager", hidden: "" });
  panel.append(nothing, pager);

  /**
   * @param {Element[]} rows
   * @param {number} skip
   * @param {Page} page
   * @param {import("./address.js").Choices} kept  what the pages after the first must remember
   */
  return (rows, skip, { next, total }, kept = {}) => {
    const forgotten = Object.fromEntries(Object.keys(kept).map((name) => [name, ""]));
    /**
     * @param {string} label
     * @param {number | false} to
     */
    const step = (label, to) =>
      element(
        "a",
        to === false ? {} : { href: addressWith({ ...(to ? kept : forgotten), [id]: to }) },
        label,
      );
    const last = total ? Math.floor((total - 1) / size) * size : 0;
    const end = next ?? total ?? skip + rows.length;
    const range = rows.length ? `${count(skip + 1)}–${count(end)}` : "";
    update(body, rows);
    (body.closest("table") ?? body).hidden = !rows.length;
    nothing.hidden = rows.length > 0;
    nothing.textContent = skip ? "The list ends before this page." : whenEmpty;
    pager.hidden = !next && !skip;
    update(pager, [
      element("small", {}, total && range ? `${range} of ${count(total)}` : range),
      step("First", skip > 0 && 0),
      step("Previous", skip > 0 && Math.max(skip - size, 0)),
      step("Next", next ?? false),
      ...(last && last <= MOST_SKIPPED ? [step("Last", skip < last && last)] : []),
    ]);
  };
}

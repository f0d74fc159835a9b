// Shows a view's rows as a table with a search box, one page at a time.
import { refreshNow, viewLoader } from "./api.js";
import { element, find, update } from "./dom.js";
import { count } from "./format.js";

const TYPING_MS = 250;

/**
 * Sets up a table, and returns the function that refreshes it.
 * @template {"jobs" | "findings" | "workers" | "volunteers"} Name
 * @param {Name} name  the view's name and its section's id
 * @param {string} whenEmpty
 * @param {(view: Views[Name]) => Element[]} rowsOf
 */
export function list(name, whenEmpty, rowsOf) {
  const section = find(`#${name}`);
  const box = /** @type {HTMLInputElement} */ (find("input[type=search]", section));
  const nothing = element("p", { class: "nothing", hidden: "" });
  const [place, back, on] = [
    element("small", {}),
    element("button", {}, "Previous"),
    element("button", {}, "Next"),
  ];
  const pager = element("div", { class: "pager", hidden: "" }, place, back, on);
  section.append(nothing, pager);

  let skips = [0]; // how many rows come before each page, up to the current page
  let next = 0;
  let typing = 0;
  const skip = () => skips[skips.length - 1];
  /** @param {number[]} pages */
  function turnTo(pages) {
    [skips, next] = [pages, 0];
    refreshNow();
  }
  back.addEventListener("click", () => skip() && turnTo(skips.slice(0, -1)));
  on.addEventListener("click", () => next && turnTo([...skips, next]));
  box.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(turnTo, TYPING_MS, [0]);
  });

  const load = viewLoader(name, (view) => {
    const rows = rowsOf(view);
    const match = box.value.trim();
    next = view.next ?? 0;
    update(find("tbody", section), rows);
    find("table", section).hidden = !rows.length;
    nothing.hidden = rows.length > 0;
    nothing.textContent = match ? `Nothing matches “${match}”.` : whenEmpty;
    pager.hidden = !next && !skip();
    box.hidden = pager.hidden && !box.value && box !== document.activeElement;
    place.textContent = `${count(skip() + 1)}–${count(skip() + rows.length)}`;
    back.toggleAttribute("disabled", !skip());
    on.toggleAttribute("disabled", !next);
  });
  return (parameters = {}) => load({ ...parameters, skip: skip(), match: box.value.trim() });
}

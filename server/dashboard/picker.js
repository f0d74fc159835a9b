// A menu of searches. Some panels show one search at a time, as searches measure work differently.
import { refreshNow } from "./api.js";
import { element, find, update } from "./dom.js";

/**
 * Returns a function that offers the searches, and gives the reader's choice or else the first.
 * @param {string} section
 */
export function picker(section) {
  const select = /** @type {HTMLSelectElement} */ (find(`${section} select`));
  let chosen = "";
  select.addEventListener("change", () => {
    chosen = select.value;
    refreshNow();
  });
  return (/** @type {SearchRow[]} */ searches) => {
    const names = searches.map((each) => each.search).sort();
    const options = names.map((name) => element("option", {}, name));
    const search = searches.find((each) => each.search === chosen) ?? searches[0];
    update(select, options);
    select.hidden = names.length < 2;
    if (select.value !== search.search) select.value = search.search;
    return search;
  };
}

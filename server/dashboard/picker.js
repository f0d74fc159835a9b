// The menus and tabs in a panel's header. What the reader picks goes into the page's address.
import { addressWith, choice } from "./address.js";
import { element, find, update } from "./dom.js";

/**
 * Some panels show one search at a time, as searches measure work differently. This returns a
 * function that offers the searches, and gives the reader's choice or else the usual one.
 * @param {string} id  the panel's
 */
export function searchPicker(id) {
  const select = /** @type {HTMLSelectElement} */ (find(`#${id} select`));
  select.addEventListener("change", () => {
    location.hash = addressWith({ [`${id}-in`]: select.value, [id]: 0 });
  });
  /**
   * @param {SearchRow[]} searches
   * @param {string} usual
   * @returns {SearchRow | undefined}
   */
  return (searches, usual) => {
    const names = searches.map((each) => each.search).sort();
    const name = names.includes(choice(`${id}-in`)) ? choice(`${id}-in`) : usual;
    update(
      select,
      names.map((each) => element("option", {}, each)),
    );
    select.hidden = names.length < 2;
    if (select.value !== name) select.value = name;
    return searches.find((each) => each.search === name);
  };
}

/**
 * Shows a panel's tabs, and returns the value of the chosen one. The first is chosen to begin with.
 * @param {string} id  the panel's
 * @param {string} name  the choice's
 * @param {string[][]} tabs  a value and a label for each
 */
export function showTabs(id, name, tabs) {
  const chosen = Math.max(
    tabs.findIndex(([value]) => value === choice(name)),
    0,
  );
  const links = tabs.map(([value, label], i) => {
    const href = addressWith({ [name]: i ? value : "", [id]: 0 });
    return element("a", { href, "aria-current": `${i === chosen}` }, label);
  });
  update(find(`#${id} .tabs`), links);
  find(`#${id} .tabs`).hidden = tabs.length < 2;
  return tabs[chosen][0];
}

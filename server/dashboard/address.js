// The part of the page's address after "#" holds all that the reader has chosen, so that any view
// can be sent to someone, reloaded, or gone back to. It is PAGE-SUBJECT?CHOICES, as in
// #job-12?findings=10. The front page has neither page nor subject, and an invite is #join=SECRET.

/** @typedef {Record<string, string | number>} Choices */

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A "%" that someone typed stands for itself.
  }
}

export function here() {
  const [, page = "", subject = "", query = ""] =
    /^#([^-=?]*)[-=]?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, subject: decoded(subject), choices: new URLSearchParams(query) };
}

/** @param {string} name */
export const choice = (name) => here().choices.get(name) ?? "";

/**
 * Reads a choice that is a whole number. Anything else counts as 0.
 * @param {string} name
 */
export const numericChoice = (name) => (/^\d{1,9}$/.test(choice(name)) ? Number(choice(name)) : 0);

/**
 * @param {"job" | "number" | "volunteer" | "finding" | "search"} page
 * @param {string | number} subject
 */
export const addressOf = (page, subject) => `#${page}-${encodeURIComponent(subject)}`;

/**
 * Returns the address of this page with some choices changed. An empty one or 0 is left out.
 * @param {Choices} changes
 */
export function addressWith(changes) {
  const { choices } = here();
  for (const [name, value] of Object.entries(changes))
    if (value) choices.set(name, `${value}`);
    else choices.delete(name);
  const [place, query] = [location.hash.split("?")[0] || "#", `${choices}`];
  return query ? `${place}?${query}` : place;
}

/** The coordinator's address, as a command takes it. */
export const server = (location.origin + location.pathname).replace(/\/$/, "");

// Fetches the coordinator's views (/v1/views/), with the reader's token if there is one. Addresses
// are relative, so that the page works under any prefix.

const TIMEOUT_MS = 20000;
const TOKEN_KEY = `divvy token for ${location.pathname}`;

/** A reply from the coordinator, or from a proxy, whose status is not a success. */
export class HttpError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A browser may forbid storage, and then the token lasts as long as the page. */
let token = "";
try {
  token = sessionStorage.getItem(TOKEN_KEY) ?? "";
} catch {}

/** @param {string} text */
export function useToken(text) {
  token = text;
  try {
    sessionStorage.setItem(TOKEN_KEY, text);
  } catch {}
}

export const hasToken = () => token !== "";

/**
 * @template {keyof Views} Name
 * @param {Name} name
 * @param {Record<string, string | number>} parameters  those that are empty or 0 are left out
 * @returns {Promise<Views[Name]>}
 */
async function fetchView(name, parameters) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(parameters)) if (value) query.set(key, `${value}`);
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), TIMEOUT_MS);
  try {
    const reply = await fetch(`v1/views/${name}?${query}`, {
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: limit.signal,
    });
    if (reply.ok) return await reply.json();
    const cause = await reply.json().catch(() => ({})); // A proxy's error page is not JSON.
    throw new HttpError(reply.status, cause.error ?? `HTTP ${reply.status}`);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Returns a function that fetches one view and shows it. A reply is dropped if the function has
 * been called again meanwhile.
 * @template {keyof Views} Name
 * @param {Name} name
 * @param {(view: Views[Name]) => void} show
 */
export function viewLoader(name, show) {
  let latest = 0;
  return async (/** @type {Record<string, string | number>} */ parameters = {}) => {
    const turn = ++latest;
    const view = await fetchView(name, parameters);
    if (turn === latest) show(view);
  };
}

/** Asks for every panel to be brought up to date now, as after a click. */
export function refreshNow() {
  document.dispatchEvent(new Event("refresh"));
}

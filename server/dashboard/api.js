// Calls the coordinator, with the reader's token if there is one. Addresses are relative, so that
// the page works under any prefix.

const TIMEOUT_MS = 20000;
const TOKEN_KEY = `divvy token for ${location.pathname}`;

/** A call that failed. Its status is that of the reply, or 0 if none came. */
export class CallError extends Error {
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
 * A proxy's error page is not JSON.
 * @param {string} text
 * @returns {string | undefined}
 */
function causeIn(text) {
  try {
    return JSON.parse(text).error;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} path
 * @param {object} [body]  makes the call a POST
 */
export async function fetchText(path, body) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), TIMEOUT_MS);
  let reply, text;
  try {
    reply = await fetch(path, {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: limit.signal,
    });
    text = await reply.text();
  } catch {
    throw new CallError(0, "no answer");
  } finally {
    clearTimeout(timer);
  }
  if (!reply.ok) throw new CallError(reply.status, causeIn(text) ?? `HTTP ${reply.status}`);
  return text;
}

/** A reply that came after the reader had moved on, or after a newer refresh had begun. */
export class Superseded extends Error {}

let round = 0;

/** Has every call that is under way end in Superseded, so that no old reply is ever shown. */
export const beginRound = () => void round++;

/**
 * @param {string} path
 * @param {object} [body]
 */
export async function fetchJson(path, body) {
  const begun = round;
  const text = await fetchText(path, body).finally(() => {
    if (begun !== round) throw new Superseded();
  });
  return JSON.parse(text);
}

/**
 * @template {keyof Views} Name
 * @param {Name} name
 * @param {import("./address.js").Choices} parameters  those that are empty or 0 are left out
 * @returns {Promise<Views[Name]>}
 */
export function fetchView(name, parameters = {}) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(parameters)) if (value) query.set(key, `${value}`);
  return fetchJson(`v1/views/${name}?${query}`);
}

// Talking to the server. The session lives in storage that only this origin can read: a cookie
// would also go to every other port of localhost, where the agent runs servers of its own.

const SESSION = "vetogate.session.v1";

/** @typedef {{ token: string, credential: string }} Session */

export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @returns {Session | null} */
export const session = () => JSON.parse(localStorage.getItem(SESSION) ?? "null");

/** @param {Session} started */
export const keepSession = (started) => localStorage.setItem(SESSION, JSON.stringify(started));

export const dropSession = () => localStorage.removeItem(SESSION);

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function send(path, options) {
  const headers = new Headers(options.headers);
  const token = session()?.token;
  if (token) headers.set("authorization", `Passkey ${token}`);
  const response = await fetch(path, { ...options, headers, credentials: "same-origin" });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refused(response.status, body.error ?? `the server answered ${response.status}`);
}

/**
 * @param {string} path
 * @param {object} body
 * @returns {Promise<any>}
 */
export async function post(path, body) {
  const headers = { "content-type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

// The content security policy lets nothing else turn text into markup.
const rules = { createHTML: (/** @type {string} */ html) => html };
const policy = Reflect.get(window, "trustedTypes")?.createPolicy("inbox", rules) ?? rules;

/**
 * Markup that the server rendered.
 * @param {string} path
 */
export async function view(path) {
  const template = document.createElement("template");
  template.innerHTML = policy.createHTML(await (await send(path, {})).text());
  return template.content;
}

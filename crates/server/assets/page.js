// Finding things on the page, and telling the person what happened.

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
export const all = (parent, selector, type) =>
  [...parent.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));

/**
 * An element that the templates always hold.
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function one(parent, selector) {
  const [found] = all(parent, selector, HTMLElement);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

/** @param {string} id */
export function showTemplate(id) {
  const templates = all(document, `#${id}`, HTMLTemplateElement);
  one(document, "main").replaceChildren(...templates.map((it) => it.content.cloneNode(true)));
}

/**
 * For screen readers only.
 * @param {string} text
 */
export function announce(text) {
  one(document, "#announcer").textContent = text;
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof DOMException && error.name === "NotAllowedError") {
    return "The passkey was not used, so nothing was signed.";
  }
  if (error instanceof TypeError) return "The inbox cannot be reached.";
  const message = error instanceof Error ? error.message : String(error);
  return `${message.charAt(0).toUpperCase()}${message.slice(1).replace(/\.$/, "")}.`;
}

let busy = false;

/**
 * Runs one action at a time. What goes wrong is said in the nearest alert.
 * @param {Element} place
 * @param {() => Promise<void>} action
 */
export async function attempt(place, action) {
  if (busy) return;
  const alert = one(place, "[role=alert]");
  alert.textContent = "";
  busy = true;
  place.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    alert.textContent = explain(error);
  } finally {
    busy = false;
    place.ariaBusy = null;
  }
}

/** Writes the server's times in the person's own zone and language. */
export function localiseTimes() {
  for (const time of all(document, "time[datetime]", HTMLTimeElement)) {
    const moment = new Date(time.dateTime);
    time.textContent = moment.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// Keeping the page current without moving or replacing anything that a person may be reading:
// new requests go at the very end, and all else that changes has a box of fixed size.

import { countSelected } from "./deciding.js";
import { all, announce, localiseTimes, one } from "./page.js";
import { Refused, view } from "./server.js";

const RETRY_MILLISECONDS = 2000;

/**
 * Runs until the session ends.
 * @param {boolean} takesNew Whether this page lists what is waiting.
 */
export async function follow(takesNew) {
  let cursor = "";
  for (;;) {
    const open = all(document, ".request[data-open]", HTMLElement);
    const query = new URLSearchParams({
      open: open.map((card) => card.dataset.number).join(),
      list: String(takesNew),
      ...(cursor && { cursor }),
    });
    try {
      const update = await view(`/web/update?${query}`);
      cursor = one(update, "[data-cursor]").dataset.cursor ?? "";
      apply(update);
      one(document, "#offline").hidden = true;
    } catch (error) {
      if (error instanceof Refused && error.status === 401) throw error;
      one(document, "#offline").hidden = false;
      cursor = "";
      await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    }
  }
}

/** @param {DocumentFragment} update */
function apply(update) {
  for (const fresh of all(update, "[data-replaces]", HTMLElement)) {
    const old = document.getElementById(fresh.dataset.replaces ?? "");
    if (old && old.innerHTML !== fresh.innerHTML) swap(old, fresh);
  }
  for (const status of all(update, "[data-status-of]", HTMLElement)) {
    const card = document.getElementById(`request-${status.dataset.statusOf}`);
    if (card && "open" in card.dataset) updateCard(card, status);
  }
  for (const thread of all(update, ".thread", HTMLElement)) addThread(thread);

  const count = Number(one(update, "[data-waiting]").dataset.waiting);
  document.title = count ? `(${count}) Vetogate` : "Vetogate";
  void navigator.setAppBadge?.(count).catch(() => {});
  localiseTimes();
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function swap(old, fresh) {
  const focused = old.contains(document.activeElement) ? document.activeElement?.id : undefined;
  old.replaceChildren(...fresh.childNodes);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} card
 * @param {HTMLElement} status
 */
function updateCard(card, status) {
  const line = one(card, ".status");
  if (line.innerHTML !== status.innerHTML) swap(line, status);
  const isSignedSince = Number(status.dataset.signatures) > Number(card.dataset.signatures);
  if (isSignedSince) card.classList.add("stale");
  if ("open" in status.dataset) return;
  delete card.dataset.open;
  // What was typed stays, and can still be copied.
  const controls = "form button, .select input";
  for (const control of all(card, controls, HTMLElement)) control.setAttribute("disabled", "");
  card.classList.add("stale", "closed");
  announce(`Request ${card.dataset.number} is no longer waiting.`);
  countSelected();
}

/** @param {HTMLElement} thread */
function addThread(thread) {
  const fresh = [];
  for (const card of all(thread, ".request", HTMLElement)) {
    if (document.getElementById(card.id)) card.remove();
    else fresh.push(card);
  }
  if (fresh.length === 0) return;
  const threads = one(document, "#threads");
  const last = all(threads, ".thread", HTMLElement).at(-1);
  if (last?.dataset.thread === thread.dataset.thread) last?.append(...fresh);
  else threads.append(thread);
  announce(`New request: ${fresh.map((card) => one(card, "h3").textContent).join("; ")}`);
}

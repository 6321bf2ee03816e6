// From the forms of one or more requests to a signed statement.

import { all, announce, attempt, localiseTimes, one } from "./page.js";
import { signStatement } from "./passkey.js";
import { post, view } from "./server.js";

/** @param {Element} card */
const formOf = (card) => /** @type {HTMLFormElement} */ (one(card, "form"));

/**
 * @param {HTMLElement} card
 * @param {string} verb
 */
function choiceOf(card, verb) {
  const form = formOf(card);
  const fields = Object.fromEntries(new FormData(form));
  // A text area rewrites line ends, so an argument that nobody touched is not sent back.
  for (const area of all(form, "textarea", HTMLTextAreaElement)) {
    if (area.defaultValue && area.value === area.defaultValue) delete fields[area.name];
  }
  return { number: Number(card.dataset.number), shown: card.dataset.shown, verb, fields };
}

/**
 * Draws a request anew. Only the person's own action leads here.
 * @param {HTMLElement} card
 */
export async function redraw(card) {
  const fresh = one(await view(`/web/requests/${card.dataset.number}`), ".request");
  card.replaceWith(fresh);
  localiseTimes();
  countSelected();
  fresh.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement[]} cards
 * @param {string} verb
 */
export async function decide(cards, verb) {
  if (verb === "approve" && !cards.every((card) => formOf(card).reportValidity())) return;
  const choices = cards.map((card) => choiceOf(card, verb));
  const { statement } = await post("/web/draft", { choices });
  await post("/web/submit", await signStatement(statement));
  announce(`Signed ${cards.length === 1 ? "1 decision" : `${cards.length} decisions`}.`);
  // The decisions stand even if the page cannot be brought up to date.
  await Promise.allSettled(cards.map(redraw));
}

const selected = () => all(document, ".request:has(.select input:checked:enabled)", HTMLElement);

export function countSelected() {
  const count = selected().length;
  one(document, "#batch").hidden = count === 0;
  one(document, "#batch output").textContent = `${count} selected`;
}

/** @param {string} verb */
export const decideSelected = (verb) =>
  attempt(one(document, "#batch"), () => decide(selected(), verb));

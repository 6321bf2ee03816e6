// Loads the view that the address names, and gives the buttons their actions.

import { countSelected, decide, decideSelected, redraw } from "./deciding.js";
import { follow } from "./live.js";
import { attempt, explain, localiseTimes, one, showTemplate } from "./page.js";
import { pair } from "./pairing.js";
import { signIn, signStatement } from "./passkey.js";
import { Refused, dropSession, post, session, view } from "./server.js";

/** @param {Element} button */
const cardOf = (button) => /** @type {HTMLElement} */ (button.closest(".request"));

/** @param {() => Promise<void>} action */
const fromSwitches = (action) => attempt(one(document, "#controls"), action);

/** @type {Record<string, (button: HTMLButtonElement) => unknown>} */
const actions = {
  "sign-in": () =>
    attempt(one(document, ".panel"), async () => {
      await signIn();
      if (location.pathname === "/pair") location.assign("/");
      else location.reload();
    }),
  "sign-out": () => {
    dropSession();
    location.assign("/");
  },
  reload: () => location.reload(),
  decide: (button) => attempt(cardOf(button), () => decide([cardOf(button)], button.value)),
  "decide-selected": (button) => decideSelected(button.value),
  redraw: (button) => redraw(cardOf(button)),
  away: (button) => fromSwitches(() => post("/web/away", { on: button.ariaChecked !== "true" })),
  pause: () => fromSwitches(() => post("/web/pause", {})),
  resume: (button) =>
    fromSwitches(async () => {
      const { statement } = await post("/web/resume", { pause: button.value });
      await post("/web/submit", await signStatement(statement));
    }),
};

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button[data-action]");
  if (button instanceof HTMLButtonElement) actions[button.dataset.action ?? ""]?.(button);
});

document.addEventListener("change", countSelected);

// No form is ever posted, so Enter in a field approves nothing.
document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!(event.target instanceof HTMLFormElement) || event.target.role !== "search") return;
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(event.target)) {
    if (value) query.set(name, String(value));
  }
  location.assign(`/history?${query}`);
});

async function start() {
  const { pathname, search, hash, hostname } = location;
  // An IP address cannot own a passkey.
  if (/^[\d.]+$|^\[/.test(hostname)) {
    return location.replace(`${document.body.dataset.url}${pathname}${search}${hash}`);
  }
  if (pathname === "/pair") return pair();
  if (!session()) return showTemplate("sign-in");
  const path = pathname === "/" ? "/waiting" : pathname;
  one(document, "main").replaceChildren(await view(`/web${path}${search}`));
  document.querySelector(`nav a[href="${pathname}"]`)?.setAttribute("aria-current", "page");
  document.body.classList.add("signed-in");
  localiseTimes();
  await follow(pathname === "/");
}

start().catch((error) => {
  if (error instanceof Refused && error.status === 401) {
    document.body.classList.remove("signed-in");
    return showTemplate("sign-in");
  }
  showTemplate("failed");
  one(document, ".panel [role=alert]").textContent = explain(error);
});

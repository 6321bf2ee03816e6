// The page that a pairing link opens. The link's secret is in its fragment, which no proxy logs.

import { attempt, explain, one, showTemplate } from "./page.js";
import { createPasskey } from "./passkey.js";
import { post } from "./server.js";

export async function pair() {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", "/pair");
  // A second link differs only in its fragment, which loads no page.
  addEventListener("hashchange", () => location.reload());
  showTemplate("pair");
  const panel = one(document, ".panel");
  try {
    const { name } = await post("/web/invitation", { secret });
    one(panel, "[data-name]").textContent = name;
    one(panel, "[data-invited]").hidden = false;
    one(panel, "button").addEventListener("click", () => attempt(panel, () => offer(secret, name)));
  } catch (error) {
    one(panel, "[role=alert]").textContent = explain(error);
  }
}

/**
 * @param {string} secret
 * @param {string} name
 */
async function offer(secret, name) {
  const registration = await createPasskey(secret, name);
  const { code } = await post("/web/pairing", { secret, registration });
  showTemplate("paired");
  one(document, ".code").textContent = code;
  one(document, "h1").focus();
}

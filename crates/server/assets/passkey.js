// Making a passkey, and signing with it.

import { keepSession, post, session } from "./server.js";

/** ES256, EdDSA and RS256, by their COSE numbers. */
const ALGORITHMS = [-7, -8, -257];

/** @param {ArrayBuffer} bytes */
const encode = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** @param {string} text */
const decode = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));

/** @param {string} text */
const digest = (text) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));

function credentials() {
  if (!window.PublicKeyCredential) throw new Error("this browser cannot use passkeys");
  return navigator.credentials;
}

/**
 * @param {string} text
 * @param {string} [id] The passkey to use. Without it, the person chooses.
 */
async function sign(text, id) {
  const credential = await credentials().get({
    publicKey: {
      challenge: await digest(text),
      allowCredentials: id ? [{ type: "public-key", id: decode(id) }] : [],
      userVerification: "required",
    },
  });
  const { rawId, response } = /** @type {PublicKeyCredential} */ (credential);
  const assertion = /** @type {AuthenticatorAssertionResponse} */ (response);
  return {
    credential_id: encode(rawId),
    authenticator_data: encode(assertion.authenticatorData),
    client_data_json: encode(assertion.clientDataJSON),
    signature: encode(assertion.signature),
  };
}

/** @param {string} statement */
export const signStatement = async (statement) => ({
  statement,
  signature: { passkey: await sign(statement, session()?.credential) },
});

export async function signIn() {
  const { pass } = await post("/web/pass", {});
  const assertion = await sign(pass);
  const { token } = await post("/web/session", { pass, assertion });
  keepSession({ token, credential: assertion.credential_id });
}

/**
 * @param {string} secret From the pairing link.
 * @param {string} name
 */
export async function createPasskey(secret, name) {
  const credential = await credentials().create({
    publicKey: {
      challenge: await digest(`vetogate-pairing-v1 ${secret}`),
      rp: { name: "Vetogate" },
      // A fresh id, since a device replaces the passkey that it holds under an old one.
      user: {
        id: crypto.getRandomValues(new Uint8Array(16)),
        name: `${name} at ${location.host}`,
        displayName: name,
      },
      pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: "public-key", alg })),
      authenticatorSelection: { residentKey: "required", userVerification: "required" },
    },
  });
  const { rawId, response } = /** @type {PublicKeyCredential} */ (credential);
  const attestation = /** @type {AuthenticatorAttestationResponse} */ (response);
  const key = attestation.getPublicKey();
  if (!key) throw new Error("this device made a kind of passkey that Vetogate cannot check");
  return {
    credential_id: encode(rawId),
    public_key: encode(key),
    authenticator_data: encode(attestation.getAuthenticatorData()),
    client_data_json: encode(attestation.clientDataJSON),
  };
}

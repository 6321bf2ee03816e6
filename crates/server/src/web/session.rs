//! Signing in. A session is a passkey's signature over a pass that says when it ends, so no server
//! stores one: any server can check it, and writing to the database cannot make one.

use std::net::IpAddr;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use base64ct::{Base64UrlUnpadded, Encoding};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vetogate_sign::{Assertion, Passkey};
use vetogate_sys::{Digest, Id};

use super::roster::Roster;
use crate::{App, Failure};

/// No statement starts like this, so a signature for signing in can never pass for a decision.
const PURPOSE: &str = "vetogate-sign-in-v1";
const LASTS: SignedDuration = SignedDuration::from_hours(14 * 24);
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(10);
const MOST_REMEMBERED: usize = 4096;

#[derive(Serialize, Deserialize)]
pub struct SignedPass {
    pass: String,
    assertion: Assertion,
}

pub fn signed_out(why: impl ToString) -> Failure {
    Failure::new(StatusCode::UNAUTHORIZED, why)
}

pub async fn pass(
    State(app): State<App>,
    Extension(peer): Extension<IpAddr>,
) -> Result<Json<Value>, Failure> {
    app.web.strangers.admit(peer)?;
    let ends = app.system.now().checked_add(LASTS).map_err(Failure::internal)?;
    Ok(Json(
        json!({ "pass": format!("{PURPOSE} {ends} {}", Id::random().map_err(Failure::internal)?) }),
    ))
}

pub async fn start(
    State(app): State<App>,
    Extension(peer): Extension<IpAddr>,
    Json(session): Json<SignedPass>,
) -> Result<Json<Value>, Failure> {
    let token = Base64UrlUnpadded::encode_string(json!(session).to_string().as_bytes());
    passkey_of(&app, &token, peer).await?;
    Ok(Json(json!({ "token": token })))
}

/// The passkey that began the session. It may since have stopped being a signer.
pub async fn passkey_of(app: &App, token: &str, peer: IpAddr) -> Result<Passkey, Failure> {
    let id = Digest::of(token);
    let remembered = app.web.checked.lock().get(&id).cloned();
    if let Some((passkey, _)) = remembered.filter(|(_, ends)| *ends > app.system.now()) {
        app.web.sessions.admit(id)?;
        return Ok(passkey);
    }
    app.web.strangers.admit(peer)?;
    let session = SignedPass::read(token).ok_or_else(|| signed_out("sign in first"))?;
    let ends = session.end(app.system.now()).ok_or_else(|| signed_out("the session has ended"))?;
    let passkey = session.signer(app, &Roster::load(app).await?)?;
    let mut checked = app.web.checked.lock();
    if checked.len() >= MOST_REMEMBERED {
        checked.clear();
    }
    checked.insert(id, (passkey.clone(), ends));
    Ok(passkey)
}

impl SignedPass {
    fn read(token: &str) -> Option<Self> {
        serde_json::from_slice(&Base64UrlUnpadded::decode_vec(token).ok()?).ok()
    }

    /// The pass's expiry, if that is in the future and within the longest session.
    fn end(&self, now: Timestamp) -> Option<Timestamp> {
        let (ends, _) = self.pass.strip_prefix(PURPOSE)?.strip_prefix(' ')?.split_once(' ')?;
        let ends: Timestamp = ends.parse().ok()?;
        (ends > now && ends.duration_since(now) <= LASTS + CLOCK_SKEW).then_some(ends)
    }

    fn signer(&self, app: &App, roster: &Roster) -> Result<Passkey, Failure> {
        let mut refusal = "this passkey is not a signer here, or not yet".to_owned();
        for passkey in roster.passkeys() {
            if passkey.credential_id() == self.assertion.credential_id
                && app.site.has_origin(passkey.origin())
            {
                match passkey.verify(&Digest::of(&self.pass), &self.assertion) {
                    Ok(()) => return Ok(passkey.clone()),
                    Err(error) => refusal = error.to_string(),
                }
            }
        }
        Err(signed_out(refusal))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_that_is_over_too_long_or_for_another_purpose_is_refused() {
        let serves = |pass: &str| {
            let assertion = json!({
                "credential_id": "", "authenticator_data": "", "client_data_json": "", "signature": ""
            });
            let session = json!({ "pass": pass, "assertion": assertion });
            let session: SignedPass = serde_json::from_value(session).unwrap();
            session.end("2027-01-10T00:00:00Z".parse().unwrap()).is_some()
        };
        assert!(serves("vetogate-sign-in-v1 2027-01-24T00:00:00Z 00"));
        assert!(!serves("vetogate-sign-in-v1 2027-01-10T00:00:00Z 00"));
        assert!(!serves("vetogate-sign-in-v1 2027-01-25T00:00:00Z 00"));
        assert!(!serves("vetogate-pairing-v1 2027-01-24T00:00:00Z 00"));
    }
}

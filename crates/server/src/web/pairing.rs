//! Bringing a new passkey from a browser to the terminal that invited it.
//!
//! The link's secret is never stored. The database holds a digest of it, and later the key with a
//! seal that only the secret can make, so reading or writing there pairs nothing. The server
//! enrols nobody: that is up to whoever holds the [`Invitation`].

use std::net::IpAddr;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::{SignedDuration, Timestamp};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use serde::Deserialize;
use serde_json::{Value, json};
use vetogate_queue::BlockingQueue;
use vetogate_sign::PublicKey;
use vetogate_sys::{Digest, Id};

use super::registration::Registration;
use crate::{App, Failure};

const LASTS: SignedDuration = SignedDuration::from_mins(10);
const POLL: Duration = Duration::from_millis(100);
/// How many base64 characters of the fingerprint are compared: 72 bits.
const CODE_LENGTH: usize = 12;

#[derive(Deserialize)]
pub struct Secret {
    secret: String,
}

impl Secret {
    fn id(&self) -> String {
        Digest::of(format!("vetogate-invitation-v1 {}", self.secret)).to_string()
    }

    fn challenge(&self) -> Digest {
        Digest::of(format!("vetogate-pairing-v1 {}", self.secret))
    }

    /// The secret comes last, which prevents a length extension attack on the digest.
    fn seal(&self, key: &str) -> String {
        Digest::of(format!("vetogate-offer-v1 {key} {}", self.secret)).to_string()
    }
}

pub struct Invitation {
    secret: Secret,
    url: String,
    expires: Timestamp,
}

impl Invitation {
    /// `url` is the inbox's origin, and `name` is the signer's.
    pub fn new(queue: &BlockingQueue, url: &str, name: &str) -> Result<Self, Failure> {
        let secret = Secret { secret: Id::random().map_err(Failure::internal)?.to_string() };
        let expires =
            queue.asynchronous().clock().now().checked_add(LASTS).map_err(Failure::internal)?;
        queue.invite(&secret.id(), name, expires)?;
        Ok(Self { secret, url: url.to_owned(), expires })
    }

    pub fn link(&self) -> String {
        format!("{}/pair#{}", self.url, self.secret.secret)
    }

    /// The link in block characters, to be drawn dark on light.
    pub fn qr_code(&self) -> Result<String, Failure> {
        let code = QrCode::with_error_correction_level(self.link(), EcLevel::L);
        Ok(code.map_err(Failure::internal)?.render::<Dense1x2>().build())
    }

    /// Waits for the passkey that the link's holder makes.
    pub fn passkey(self, queue: &BlockingQueue) -> Result<PublicKey, Failure> {
        while queue.asynchronous().clock().now() < self.expires {
            if let Some(offer) = queue.offered(&self.secret.id())? {
                let sealed =
                    offer.split_once(' ').filter(|(seal, key)| *seal == self.secret.seal(key));
                let (_, key) = sealed.ok_or_else(|| {
                    Failure::forbidden("a key arrived that did not come through the link")
                })?;
                return key.parse().map_err(Failure::invalid);
            }
            std::thread::sleep(POLL);
        }
        Err(used_up())
    }
}

/// The start of a key's fingerprint, for a person to compare on two screens.
pub fn short_code(key: &PublicKey) -> String {
    key.fingerprint().trim_start_matches("SHA256:").chars().take(CODE_LENGTH).collect()
}

fn used_up() -> Failure {
    let message = "this pairing link has been used or has expired; run `vetogate pair` again";
    Failure::new(StatusCode::GONE, message)
}

pub(super) async fn invitation(
    State(app): State<App>,
    Extension(peer): Extension<IpAddr>,
    Json(secret): Json<Secret>,
) -> Result<Json<Value>, Failure> {
    app.web.strangers.admit(peer)?;
    Ok(Json(json!({ "name": app.queue.invited(&secret.id()).await?.ok_or_else(used_up)? })))
}

#[derive(Deserialize)]
pub(super) struct Offer {
    #[serde(flatten)]
    secret: Secret,
    registration: Registration,
}

pub(super) async fn offer(
    State(app): State<App>,
    Extension(peer): Extension<IpAddr>,
    Json(Offer { secret, registration }): Json<Offer>,
) -> Result<Json<Value>, Failure> {
    app.web.strangers.admit(peer)?;
    app.queue.invited(&secret.id()).await?.ok_or_else(used_up)?;
    let passkey = registration.check(&secret.challenge(), &app.site).map_err(Failure::invalid)?;
    let line = passkey.to_string();
    if !app.queue.offer(&secret.id(), &format!("{} {line}", secret.seal(&line))).await? {
        return Err(used_up());
    }
    Ok(Json(json!({ "code": short_code(&line.parse().map_err(Failure::invalid)?) })))
}

//! Who calls the API, and how much of the server they may take.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use tokio::sync::Semaphore;
use vetogate_queue::Token;
use vetogate_sys::Digest;

use crate::{App, Failure, Rate};

const MOST_WAITS_OF_A_TOKEN: usize = 2500;
const CALLS_AT_ONCE: u32 = 6000;
const CALLS_A_SECOND: u32 = 100;

pub(crate) struct Limits {
    pub(super) waits: Semaphore,
    /// Bounds the memory that bodies take.
    pub(super) uploads: Semaphore,
    /// Callers without a known token take turns at the database, so they cannot crowd it.
    pub(super) strangers: Semaphore,
    calls: Rate<Digest>,
    /// The waits of each token that has been found in force.
    known: Mutex<HashMap<Digest, Arc<Semaphore>>>,
}

impl Limits {
    /// Waiting agents leave a quarter of the connections free, so that a person can still decide.
    /// Returns how many may wait.
    pub(crate) fn share_out(&self, connections: usize) -> usize {
        self.waits.add_permits(connections / 4 * 3);
        self.waits.available_permits()
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            waits: Semaphore::new(0),
            uploads: Semaphore::new(8),
            strangers: Semaphore::new(1),
            calls: Rate::new(CALLS_AT_ONCE, CALLS_A_SECOND),
            known: Mutex::default(),
        }
    }
}

/// The holder of a token in force. A browser's login is worth nothing here.
pub(super) struct Caller {
    pub token: Token,
    pub waits: Arc<Semaphore>,
}

impl FromRequestParts<App> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Failure> {
        let secret = bearer(parts).ok_or_else(unknown_token)?;
        let (limits, digest) = (&app.relay, Digest::of(secret));
        let known = || limits.known.lock().unwrap_or_else(PoisonError::into_inner);
        let _turn = if known().contains_key(&digest) {
            limits.calls.admit(digest)?;
            None
        } else {
            Some(limits.strangers.acquire().await)
        };
        let token = app.queue.token(secret).await?.ok_or_else(unknown_token)?;
        let fresh = || Arc::new(Semaphore::new(MOST_WAITS_OF_A_TOKEN));
        Ok(Self { token, waits: Arc::clone(known().entry(digest).or_insert_with(fresh)) })
    }
}

fn bearer(parts: &Parts) -> Option<&str> {
    let (scheme, secret) =
        parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(secret.trim())
}

pub(super) fn unknown_token() -> Failure {
    Failure::new(StatusCode::UNAUTHORIZED, "the token is missing, unknown or revoked")
}

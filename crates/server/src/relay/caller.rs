//! Who calls the API.

use std::sync::{Arc, PoisonError};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use tokio::sync::Semaphore;
use vetogate_queue::Token;
use vetogate_sys::Digest;

use crate::{App, Failure};

const MOST_WAITS_OF_A_TOKEN: usize = 2500;
/// A caller with a valid token. A browser's session is not accepted here.
pub(super) struct TokenHolder {
    pub token: Token,
    pub waits: Arc<Semaphore>,
}

impl FromRequestParts<App> for TokenHolder {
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

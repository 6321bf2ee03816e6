//! The files of an item, for the frames and players on its card.
//!
//! A frame cannot send the session's header, so its address holds a ticket for one request. What
//! is served runs no script, has no origin, and can load nothing from another site.

use std::sync::LazyLock;

use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_RANGE, CONTENT_TYPE, RANGE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Deserialize;
use vetogate_ship::release::{Preview, PreviewFile, ReleaseError};
use vetogate_sign::RequestBody;
use vetogate_sys::{Digest, Id};

use crate::{App, Failure};

pub(crate) const PREFIX: &str = "/preview/";
const TICKET_SECONDS: i64 = 12 * 60 * 60;

const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "sandbox; default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         media-src 'self'; font-src 'self' data:; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'self'",
    ),
    // A sandboxed page has no origin, so even its own pictures and fonts are cross-origin.
    ("cross-origin-resource-policy", "cross-origin"),
    ("access-control-allow-origin", "*"),
    ("referrer-policy", "no-referrer"),
];

/// The key is random for each process, so a restart ends every ticket.
static SECRET: LazyLock<Option<Id>> = LazyLock::new(|| Id::random().ok());

fn seal(number: u64, shown: &RequestBody, until: i64) -> Option<Digest> {
    Some(Digest::of(format!("{number} {until} {} {}", shown.digest(), (*SECRET)?)))
}

/// The address under which the request's files are served.
pub fn address(number: u64, shown: &RequestBody, now: Timestamp) -> Option<String> {
    let until = now.as_second() + TICKET_SECONDS;
    Some(format!("{PREFIX}{number}/{until}/{}", seal(number, shown, until)?))
}

#[derive(Deserialize)]
pub struct PreviewPath {
    number: u64,
    until: i64,
    seal: String,
    #[serde(default)]
    path: String,
}

#[derive(Deserialize)]
pub struct PreviewQuery {
    attachment: Option<String>,
}

pub async fn file(
    State(app): State<App>,
    Path(wanted): Path<PreviewPath>,
    Query(part): Query<PreviewQuery>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let PreviewPath { number, until, seal: given, path } = wanted;
    // Comparing digests keeps the timing from leaking the seal.
    let is_sealed = |shown: &RequestBody| {
        seal(number, shown, until)
            .is_some_and(|it| Digest::of(it.to_string()) == Digest::of(&given))
    };
    let shown = app.queue.get(number).await.ok().map(|request| request.shown);
    let Some(shown) = shown.filter(|it| until > app.system.now().as_second() && is_sealed(it))
    else {
        return Ok(notice(StatusCode::FORBIDDEN, "This preview has run out. Reload the page."));
    };
    let (prefix, range) = (format!("{PREFIX}{number}/{until}/{given}"), range(&headers));
    let served = tokio::task::spawn_blocking(move || -> Result<_, ReleaseError> {
        let Some(preview) = Preview::of(&app.system, &shown).transpose()? else { return Ok(None) };
        preview.serve(&prefix, &path, part.attachment.as_deref(), range)
    });
    Ok(match served.await.map_err(Failure::internal)? {
        Ok(Some(body)) => respond(body),
        Ok(None) => {
            notice(StatusCode::NOT_FOUND, "This is not part of what you are asked to sign.")
        }
        Err(error) => notice(StatusCode::CONFLICT, &format!("No preview: {error}.")),
    })
}

/// The first byte and the last of `bytes=0-99`. Any other form gets the whole file.
fn range(headers: &HeaderMap) -> Option<(u64, Option<u64>)> {
    let (first, last) =
        headers.get(RANGE)?.to_str().ok()?.strip_prefix("bytes=")?.split_once('-')?;
    Some((first.parse().ok()?, if last.is_empty() { None } else { Some(last.parse().ok()?) }))
}

fn respond(PreviewFile { content_type, bytes, piece }: PreviewFile) -> Response {
    let status = if piece.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let range = piece.map(|(first, whole)| {
        [(CONTENT_RANGE, format!("bytes {first}-{}/{whole}", first + bytes.len() as u64 - 1))]
    });
    (status, HEADERS, [(CONTENT_TYPE, content_type)], range, bytes).into_response()
}

fn notice(status: StatusCode, text: &str) -> Response {
    (status, HEADERS, text.to_owned()).into_response()
}

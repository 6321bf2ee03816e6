//! Middleware: the checks on every HTTP request, and the security headers on every response.

use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Router, body::HttpBody};

use crate::web::preview::PREFIX as PREVIEWS;
use crate::{App, Failure};

/// Room for the largest statement, once it is quoted in JSON.
const MOST_BYTES: usize = 32 << 20;
/// Longer than any wait that a route offers. It ends a body that never arrives.
const MOST_TIME: Duration = Duration::from_secs(120);

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         media-src 'self'; frame-src 'self'; \
         connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types inbox",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // Without this, other ports of localhost may share a process and `document.domain`.
    ("origin-agent-cluster", "?1"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub(crate) fn around(routes: Router<App>, app: &App) -> Router {
    routes
        .fallback(async || Failure::new(StatusCode::NOT_FOUND, "there is no such page"))
        .layer(DefaultBodyLimit::max(MOST_BYTES))
        .layer(from_fn_with_state(app.clone(), guard))
        .with_state(app.clone())
}

async fn guard(State(app): State<App>, request: Request, next: Next) -> Response {
    let mut response = match check(&app, &request) {
        Err(failure) => failure.into_response(),
        Ok(()) => tokio::time::timeout(MOST_TIME, next.run(request)).await.unwrap_or_else(|_| {
            Failure::new(StatusCode::REQUEST_TIMEOUT, "the request took too long").into_response()
        }),
    };
    for (name, value) in HEADERS {
        // A preview sets its own content security policy.
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

fn check(app: &App, request: &Request) -> Result<(), Failure> {
    let header = |name| request.headers().get(name).map(|it| it.to_str().unwrap_or_default());
    if !header(HOST).is_some_and(|host| app.site.has_host(host)) {
        let message = "the inbox does not go by this name; start it with --public-url";
        return Err(Failure::new(StatusCode::MISDIRECTED_REQUEST, message));
    }
    // Assets are exempt, since a page opened by IP address needs the script that redirects it to
    // the inbox's name. Previews are too: they have no origin, and their URL holds a ticket.
    let is_asset = ["/assets/", PREVIEWS].iter().any(|it| request.uri().path().starts_with(it));
    if !is_asset && header(ORIGIN).is_some_and(|origin| !app.site.has_origin(origin)) {
        return Err(Failure::forbidden("the inbox answers only its own pages"));
    }
    if request.body().size_hint().lower() > MOST_BYTES as u64 {
        let message = "a request may not be larger than 32 MiB";
        return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message));
    }
    Ok(())
}

//! The API's routes. A token can file requests and wait for its own, and nothing else.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use tokio::time::timeout;
use vetogate_queue::Error;
use vetogate_requests::remote::wire::{LONGEST_WAIT, NewRequest, TokenIdentity};
use vetogate_sign::RequestReport;

use super::body::read_json_now;
use super::caller::{TokenHolder, unknown_token};
use crate::{App, Failure};

const PROBING: Duration = Duration::from_secs(2);
const LONGEST_EXPIRY: Duration = Duration::from_secs(30 * 24 * 3600);

pub(crate) fn routes() -> Router<App> {
    Router::new()
        .route("/health", get(health))
        .route("/api/v1/token", get(identify))
        .route("/api/v1/requests", post(submit))
        .route("/api/v1/requests/{number}", get(look))
        .route("/api/v1/sync", post(super::sync::answer))
}

async fn health(State(app): State<App>) -> Result<&'static str, Failure> {
    let probe = async {
        let _turn = app.relay.strangers.acquire().await;
        app.queue.cursor().await
    };
    match timeout(PROBING, probe).await {
        Ok(Ok(_)) => Ok("ok\n"),
        // This route is public, so it does not reveal the cause.
        _ => Err(Error::Unreachable.into()),
    }
}

async fn identify(TokenHolder { token, .. }: TokenHolder) -> Json<TokenIdentity> {
    Json(TokenIdentity { name: token.name, project: token.project })
}

async fn submit(
    State(app): State<App>,
    TokenHolder { token, .. }: TokenHolder,
    body: Body,
) -> Result<(StatusCode, Json<RequestReport>), Failure> {
    let _turn = app.relay.uploads.acquire().await;
    let NewRequest { shown, expires_in } = read_json_now(body).await?;
    if shown.project != token.project {
        return Err(Failure::forbidden("this token is for another project"));
    }
    // A new policy or the end of a pause would take effect on the server's machine.
    if shown.content.kind().rules().approval.acts_where_signed() {
        return Err(Failure::forbidden("a token cannot ask to change a policy or end a pause"));
    }
    let expires = app.system.now() + Duration::from_secs(expires_in).min(LONGEST_EXPIRY);
    let filed = app.queue.submit(&token, &shown, expires).await.map_err(|error| match error {
        Error::TooManyWaiting(_) => Failure::new(StatusCode::TOO_MANY_REQUESTS, error),
        _ => error.into(),
    })?;
    let status = if filed.is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, Json(app.queue.get(filed.number).await?.report())))
}

#[derive(Deserialize)]
struct WaitQuery {
    #[serde(default)]
    wait: u64,
}

async fn look(
    State(app): State<App>,
    TokenHolder { token, waits }: TokenHolder,
    Path(number): Path<u64>,
    Query(WaitQuery { wait }): Query<WaitQuery>,
) -> Result<Json<RequestReport>, Failure> {
    // Another token's request gets the same answer as one that does not exist.
    if !app.queue.may_await(&token, number).await? {
        return Err(Error::NotFound(number).into());
    }
    if wait == 0 {
        return Ok(Json(app.queue.get(number).await?.report()));
    }
    let (Ok(_own), Ok(_shared)) = (waits.try_acquire(), app.relay.waits.try_acquire()) else {
        return Err(Failure::new(StatusCode::TOO_MANY_REQUESTS, "too many agents are waiting"));
    };
    let request = tokio::select! {
        request = app.queue.wait(number, Duration::from_secs(wait).min(LONGEST_WAIT)) => request?,
        () = app.stopped() => {
            return Err(Failure::new(StatusCode::SERVICE_UNAVAILABLE, "this server is stopping"));
        }
    };
    // The token may have been revoked meanwhile.
    if !app.queue.may_await(&token, number).await? {
        return Err(unknown_token());
    }
    Ok(Json(request.report()))
}

//! Reading the body of a call, within limits of size and time.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::StatusCode;
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use crate::{App, Failure};

const MOST_BYTES: usize = 4 << 20;
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn read_json<T: DeserializeOwned>(app: &App, body: Body) -> Result<T, Failure> {
    let _turn = app.relay.uploads.acquire().await;
    read_json_now(body).await
}

/// The caller must hold a permit of the `uploads` semaphore.
pub(super) async fn read_json_now<T: DeserializeOwned>(body: Body) -> Result<T, Failure> {
    let bytes = timeout(TIMEOUT, to_bytes(body, MOST_BYTES))
        .await
        .map_err(|_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the body took over 10 seconds"))?
        .map_err(|_| Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "the request is over 4 MiB"))?;
    serde_json::from_slice(&bytes).map_err(Failure::invalid)
}

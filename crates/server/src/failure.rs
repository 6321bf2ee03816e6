//! A route's error response: a status, and `{"error": "words for a person"}`.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    status: StatusCode,
    message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl From<vetogate_queue::Error> for Failure {
    fn from(error: vetogate_queue::Error) -> Self {
        use vetogate_queue::Error::*;
        let status = match error {
            NotFound(_) => StatusCode::NOT_FOUND,
            AlreadyDecided(_) | Expired(_) | NotAsShown(_) | NothingToRevoke(_) => {
                StatusCode::CONFLICT
            }
            Unnumbered | LongSearch(_) | Invalid(_) => StatusCode::BAD_REQUEST,
            Locked | Unreachable | Database(_) => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error)
    }
}

impl From<vetogate_requests::Error> for Failure {
    fn from(error: vetogate_requests::Error) -> Self {
        use vetogate_requests::Error::*;
        match error {
            Queue(error) => error.into(),
            Refused(_) => Self::forbidden(error),
            Invalid(_) | Unsuitable { .. } => Self::invalid(error),
            Accept(_) => Self::new(StatusCode::CONFLICT, error),
            _ => Self::internal(error),
        }
    }
}

impl From<vetogate_sign::Invalid> for Failure {
    fn from(error: vetogate_sign::Invalid) -> Self {
        Self::invalid(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.message }))).into_response()
    }
}

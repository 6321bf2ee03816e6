//! What a queue says of a request. Only the proof can show that any of it is true.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Outcome, Proof};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequestState {
    Waiting,
    /// Nobody decided it in time.
    Expired,
    Approved,
    SentBack,
    Killed,
    Revoked,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RequestReport {
    pub number: u64,
    pub state: RequestState,
    /// Of the latest decision, which is the revocation if there is one.
    pub proof: Option<Proof>,
}

impl Outcome {
    /// The state of a request with this outcome.
    pub fn state(&self) -> RequestState {
        match self {
            Self::Approved(_) => RequestState::Approved,
            Self::SentBack => RequestState::SentBack,
            Self::Killed { .. } => RequestState::Killed,
            Self::Revoked(_) => RequestState::Revoked,
        }
    }
}

/// In words, as in "the request is sent back".
impl fmt::Display for RequestState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Waiting => "waiting",
            Self::Expired => "expired",
            Self::Approved => "approved",
            Self::SentBack => "sent back",
            Self::Killed => "killed",
            Self::Revoked => "revoked",
        })
    }
}

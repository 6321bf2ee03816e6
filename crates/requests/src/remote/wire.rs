//! The bodies of the API, whose version is in its paths.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_queue::{Request, State};
use vetogate_sign::{Proof, RequestBody};

/// Below the minute after which many proxies drop a silent connection.
pub const LONGEST_WAIT: Duration = Duration::from_secs(50);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    pub shown: RequestBody,
    /// Seconds, so that the two clocks need not agree.
    pub expires_in: u64,
}

/// What a server says of a request. Nothing but a verified `proof` may be acted on.
#[derive(Debug, Serialize, Deserialize)]
pub struct Standing {
    pub number: u64,
    pub state: State,
    pub proof: Option<Proof>,
}

impl From<Request> for Standing {
    fn from(request: Request) -> Self {
        let proof = request.ruling().map(|ruling| ruling.proof.clone());
        Self { number: request.number, state: request.state, proof }
    }
}

/// What a token is for.
#[derive(Debug, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    pub project: String,
}

#[derive(Deserialize)]
pub struct Complaint {
    pub error: String,
}

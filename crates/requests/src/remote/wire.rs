//! The bodies of the API, whose version is in its paths.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_authority::RequestSummary;
use vetogate_sign::{Proof, RequestBody, RequestReport};
use vetogate_sys::Digest;

/// Below the minute after which many proxies drop a silent connection.
pub const LONGEST_WAIT: Duration = Duration::from_secs(50);
/// How many requests one sync may ask about. It is more than a token may have waiting.
pub const MOST_SYNCED: usize = 4096;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewRequest {
    pub shown: RequestBody,
    /// Seconds, so that the two clocks need not agree.
    pub expires_in: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SyncRequest {
    /// The agent session whose kills are wanted, or none for those of drafts and releases.
    pub session: Option<String>,
    /// The digest of a call's content, in case that call was sent back.
    pub content: Option<Digest>,
    #[serde(default)]
    pub requests: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct SyncAnswer {
    pub paused: bool,
    pub requests: Vec<RequestReport>,
    pub vetoes: Vec<Veto>,
}

/// A signed rejection or kill, or the revocation of one.
#[derive(Serialize, Deserialize)]
pub struct Veto {
    pub request: RequestSummary,
    pub proof: Proof,
}

/// What a token is for.
#[derive(Debug, Serialize, Deserialize)]
pub struct TokenIdentity {
    pub name: String,
    pub project: String,
}

#[derive(Deserialize)]
pub(super) struct Complaint {
    pub error: String,
}

//! What a person replies to a request, before it is signed.

use std::time::Duration;

use serde_json::Value;
use vetogate_sign::Answers;
use vetogate_sys::Id;

#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    pub number: u64,
    pub reply: Reply,
    /// It reaches the agent, and the log.
    pub feedback: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// `arguments` is the whole of the tool's input, to run in place of the original. For a plan
    /// it holds the answers that are overturned, by number.
    Approve {
        reach: Reach,
        arguments: Option<Value>,
    },
    SendBack,
    /// Sends it back, and denies the same rule and target for the rest of the agent session.
    Kill,
    Answer(Answers),
    /// Adds a signature to this approval, which lacks one.
    Join(Id),
    /// Takes back the request's decision.
    Revoke,
}

impl Reply {
    pub const APPROVE: Self = Self::Approve { reach: Reach::Once, arguments: None };
}

/// How far an approval goes. All but `Once` cover the same rules and targets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Once,
    Session,
    For(Duration),
}

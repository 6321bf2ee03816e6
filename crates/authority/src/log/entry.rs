//! What one line of the log says.

use std::path::PathBuf;
use std::str::FromStr;

use jiff::Timestamp;
use serde::de::IntoDeserializer;
use serde::de::value::Error;
use serde::{Deserialize, Serialize};
use vetogate_policy::Lift;
use vetogate_sys::Id;
use vetogate_text::{excerpt, mask_possible_passwords};

pub(super) const VERSION: u32 = 1;
/// The most of an item or a reason that is kept.
const MAX_FIELD_BYTES: usize = 4096;

/// A change of status of a call, request or policy, and the checkpoint at which it happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// What was judged: a call, a request or a policy.
    pub item: String,
    pub gate: Checkpoint,
    pub from: LogStatus,
    pub to: LogStatus,
    pub reason: String,
    /// Who made the call or the decision: an agent's host, or a person.
    pub actor: String,
    pub rule: Option<String>,
    /// The agent session.
    pub session: Option<String>,
    pub project: Option<PathBuf>,
    /// The request's number in the queue.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<u64>,
    /// The decision that is made, used or revoked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Id>,
    /// For a stopped call, the narrowest exceptions that lift the stop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exceptions: Option<Lift>,
    /// The public keys that the accepted policy listed for those who signed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    /// The proof of a decision, or the name of its file if it holds a secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statement: Option<serde_json::Value>,
}

impl LogEntry {
    pub fn new(gate: Checkpoint, item: impl Into<String>, to: LogStatus) -> Self {
        Self {
            item: item.into(),
            gate,
            from: LogStatus::Proposed,
            to,
            reason: String::new(),
            actor: String::new(),
            rule: None,
            session: None,
            project: None,
            request: None,
            decision: None,
            exceptions: None,
            keys: Vec::new(),
            statement: None,
        }
    }

    /// The entry for switching something on or off.
    pub fn switched(item: &str, on: bool, actor: &str) -> Self {
        let (from, to) =
            if on { (LogStatus::Off, LogStatus::On) } else { (LogStatus::On, LogStatus::Off) };
        Self { from, actor: actor.to_owned(), ..Self::new(Checkpoint::Inbox, item, to) }
    }

    /// Without secrets, and cut to size.
    pub fn masked(self) -> Self {
        let [item, reason] = [&self.item, &self.reason]
            .map(|it| excerpt(&mask_possible_passwords(it), MAX_FIELD_BYTES));
        Self { item, reason, ..self }
    }
}

/// An entry with its place in the log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    pub version: u32,
    /// Counts from 1.
    pub number: u64,
    pub time: Timestamp,
    #[serde(flatten)]
    pub entry: LogEntry,
    /// The hash of what came before.
    pub previous: String,
}

/// Where something was judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checkpoint {
    Hook,
    /// The host's own prompt.
    Prompt,
    Inbox,
    Policy,
    Setup,
    /// Production and releases.
    Ship,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LogStatus {
    Proposed,
    Asked,
    Denied,
    Waiting,
    /// Approved, sent back or killed: what a revocation starts from.
    Decided,
    Approved,
    SentBack,
    Killed,
    Revoked,
    Expired,
    /// An approval let a call through. Whether the call then ran is an entry of its own.
    Used,
    Ran,
    /// An earlier yes at the host's prompt let a call through.
    Remembered,
    /// A guarded file changed where the hook could not see it.
    Noticed,
    Shipped,
    Failed,
    Accepted,
    Removed,
    On,
    Off,
}

impl LogStatus {
    /// As the log spells it.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

impl FromStr for LogStatus {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::deserialize(name.into_deserializer())
    }
}

/// The log's name for whoever is at the terminal. It is a label, and proves nothing.
pub fn person() -> String {
    std::env::var("USER").unwrap_or_else(|_| "user".to_owned())
}

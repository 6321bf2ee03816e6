//! One subagent of a session.

use serde::{Deserialize, Serialize};
use vetogate_effects::Start;

/// A subagent's id, or `None` for the session's first agent.
pub(super) type AgentId = Option<String>;

/// An agent may know what this private file holds. The docs call it the private mark.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Taint {
    pub file: String,
    pub is_told: bool,
}

impl Taint {
    pub fn of(file: &str) -> Self {
        Self { file: file.to_owned(), is_told: false }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Member {
    /// Known once the host has mentioned it.
    pub(super) id: Option<String>,
    pub(super) name: Option<String>,
    /// The tool call that started it.
    pub(super) call: Option<String>,
    /// No host says which call an agent came from, so where several fit, all of them count.
    pub(super) parents: Vec<AgentId>,
    pub(super) lineage: Vec<Start>,
    pub(super) models: Vec<String>,
    pub(super) state: MemberState,
    /// The host has told of its start, and so will tell of its end.
    pub(super) is_announced: bool,
    /// In Unix time.
    pub(super) since: i64,
    #[serde(rename = "mark")]
    pub(super) taint: Option<Taint>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum MemberState {
    /// Its call waits for a person, who may say no.
    Asked,
    /// Its call has passed, and the host has yet to announce it.
    Expected,
    Running,
    /// It was started without a call, and has not been let in under the limits.
    #[default]
    Held,
    /// It ended while it was held.
    Refused,
    Ended,
}

impl Member {
    pub(super) fn named(mut self, name: Option<String>) -> Self {
        if let Some(start) = self.lineage.last_mut() {
            start.child.clone_from(&name);
        }
        Self { name, ..self }
    }

    /// Takes on the other's parents, lineage and taint, and so every limit that binds it.
    pub(super) fn inheriting(mut self, other: &Self) -> Self {
        self.parents.extend(other.parents.iter().cloned());
        self.lineage.extend(other.lineage.iter().cloned());
        self.parents.sort();
        self.parents.dedup();
        self.lineage.sort();
        self.lineage.dedup();
        self.taint = self.taint.or_else(|| other.taint.clone());
        self
    }

    /// Whether its parent can get its result without an event that says so.
    pub(super) fn returns_unseen(&self) -> bool {
        !self.is_announced || matches!(self.state, MemberState::Ended | MemberState::Refused)
    }

    pub(super) fn end(&mut self) {
        self.state = if matches!(self.state, MemberState::Held | MemberState::Refused) {
            MemberState::Refused
        } else {
            MemberState::Ended
        };
    }
}

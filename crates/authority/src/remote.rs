//! What this machine knows about a project's inbox on another machine.

use serde::{Deserialize, Serialize};
use vetogate_sign::Scope;
use vetogate_sys::{Digest, FileError, Id, Merge, System, Version};

/// The hook links no TLS, so the exchange with the server is left to whoever implements this.
pub trait RemoteInbox {
    /// Takes in what the server has decided, revoked and paused. Returns the approvals that it
    /// still lists as given.
    fn sync(&self, query: &SyncQuery) -> Result<Vec<Id>, SyncError>;
}

#[derive(Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum SyncError {
    /// No server gave an answer. `unheard` has the scopes of the session's requests that may have
    /// been killed there meanwhile.
    #[error("{why}")]
    Unreachable { why: String, unheard: Vec<Scope> },
    /// A fault on this machine, which may have kept a no from being taken in.
    #[error("{0}")]
    Local(String),
}

impl From<String> for SyncError {
    fn from(why: String) -> Self {
        Self::Local(why)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SyncQuery {
    pub project: String,
    /// Whose kills are wanted. Those of drafts and releases belong to no session.
    pub session: Option<String>,
    /// The digest of the call at hand, in case it was sent back.
    pub content: Option<Digest>,
    /// The requests whose approvals are about to be relied on.
    pub requests: Vec<u64>,
}

/// Its file also marks the project as remote, in case the one with the token is lost.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RemoteState {
    version: Version,
    is_paused: bool,
}

impl Merge for RemoteState {
    fn merge(self, other: Self) -> Self {
        if self.is_paused { self } else { other }
    }
}

impl RemoteState {
    /// Whether any project on this machine may have a remote inbox. It takes one system call.
    pub fn is_possible(system: &System) -> bool {
        system.state.remotes().exists()
    }

    pub fn is_remote(system: &System, project: &str) -> bool {
        system.state.remote(project).exists() || system.state.remote_state(project).exists()
    }

    /// Whether the server was paused when it was last heard from. Damage counts as a pause.
    pub fn is_paused(system: &System, project: &str) -> bool {
        let state = system.state.remote_state(project).load::<Self>();
        !state.is_ok_and(|state| state.is_none_or(|it| !it.is_paused))
    }

    pub fn set_paused(system: &System, project: &str, is_paused: bool) -> Result<(), FileError> {
        let (file, state) =
            (system.state.remote_state(project), Self { version: Version, is_paused });
        match file.load::<Self>() {
            Ok(Some(known)) if known == state => Ok(()),
            Err(error) if error.is_later_format() => Err(error),
            _ => file.store(&state),
        }
    }

    /// For a project whose requests stay on this machine from now on.
    pub fn forget(system: &System, project: &str) -> Result<(), FileError> {
        system.state.remote_state(project).remove()
    }
}

//! Getting the index of a project's private text, also inside a sandbox.
//!
//! A sandbox's broker cannot read the private tier, yet must refuse drafts that copy from it. So the
//! supervisor outside serves it the index, which holds hashes and no private text.

use std::path::Path;
use std::time::Duration;
use std::{env, io};

use vetogate_authority::{Authority, StateError, project_at};
use vetogate_broker::AGENT_VARIABLE;
use vetogate_policy::Policy;
use vetogate_requests::Requests;
use vetogate_sys::{Channel, FileError, System};

use super::Passages;

/// Set for the broker, to the name of a socket in the state folder, where no agent can put one.
pub const SOCKET_VARIABLE: &str = "VETOGATE_TIER";
/// The supervisor reads the whole tier for each caller.
const TIMEOUT: Duration = Duration::from_mins(5);

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("cannot compare it with the private tier")]
    NotServed(#[source] io::Error),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Passages {
    /// The private text of the project at `root`, less what a person has released.
    pub fn of_project(system: &System, root: &Path, policy: &Policy) -> Result<Self, IndexError> {
        if !policy.has_private_tier() {
            return Ok(Self::default());
        }
        let project = project_at(system, root)?;
        let inbox = Requests::new(system);
        let released = project.map(|it| Authority::disclosures(system, &it, &inbox)).transpose()?;
        Ok(Self::load(policy, root, &system.home, &released.unwrap_or_default())?)
    }

    /// The same, but from the supervisor if a sandbox's broker started this process.
    pub fn for_review(system: &System, root: &Path, policy: &Policy) -> Result<Self, IndexError> {
        let socket = env::var(SOCKET_VARIABLE).ok();
        match socket.filter(|it| policy.has_private_tier() && !it.contains('/')) {
            Some(socket) => fetch(system, &socket).map_err(IndexError::NotServed),
            None => Self::of_project(system, root, policy),
        }
    }
}

fn fetch(system: &System, socket: &str) -> io::Result<Passages> {
    let mut supervisor = Channel::connect(&system.state.sandboxes().join(socket))?;
    supervisor.receive::<Result<Passages, String>>(TIMEOUT)?.map_err(io::Error::other)
}

/// Whether this process is in a sandbox that hides the private tier.
pub fn is_tier_hidden(system: &System, policy: &Policy) -> bool {
    policy.has_private_tier()
        && vetogate_broker::socket(system).is_some()
        && !policy.reads_private(env::var(AGENT_VARIABLE).ok().as_deref())
}

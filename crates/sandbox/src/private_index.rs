//! The broker cannot read the private tier, yet must refuse drafts that copy from it. So the
//! supervisor serves it the index of private passages, which holds hashes and no private text.

use std::os::unix::net::UnixListener;
use std::time::Duration;
use std::{env, io};

use vetogate_broker::AGENT_VARIABLE;
use vetogate_policy::Policy;
use vetogate_ship::private::Passages;
use vetogate_sys::{Channel, System};

/// Set for the broker, to the name of a socket in the state folder, where no agent can put one.
pub(crate) const SOCKET_VARIABLE: &str = "VETOGATE_TIER";
/// The supervisor reads the whole tier for each caller.
const TIMEOUT: Duration = Duration::from_mins(5);

/// Builds the index as the tier is at this moment, or says why that cannot be done.
pub type LoadIndex = fn(&System) -> Result<Passages, String>;

/// Sends each caller the index. It reads nothing from them.
pub(crate) fn serve(system: &System, listener: &UnixListener, load: LoadIndex) {
    for caller in listener.incoming().flatten().flat_map(Channel::new) {
        // A caller that is gone needs no answer.
        let _ = caller.send(&load(system));
    }
}

/// The supervisor's index, if the broker started this process.
pub fn fetch(system: &System, policy: &Policy) -> io::Result<Option<Passages>> {
    let name = env::var(SOCKET_VARIABLE).ok();
    let Some(name) = name.filter(|it| policy.has_private_tier() && !it.contains('/')) else {
        return Ok(None);
    };
    let mut supervisor = Channel::connect(&system.state.sandboxes().join(name))?;
    supervisor.receive::<Result<Passages, String>>(TIMEOUT)?.map(Some).map_err(io::Error::other)
}

/// Whether this process is in a sandbox that hides the private tier.
pub fn is_tier_hidden(system: &System, policy: &Policy) -> bool {
    policy.has_private_tier()
        && vetogate_broker::socket(system).is_some()
        && !policy.reads_private(env::var(AGENT_VARIABLE).ok().as_deref())
}

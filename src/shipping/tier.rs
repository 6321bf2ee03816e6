//! A clerk cannot see the private tier, yet must refuse drafts that copy from it. So `vetogate run`
//! lends it the index of passages, which holds hashes and no private text.

use std::env;
use std::io::{BufReader, BufWriter};
use std::os::unix::net::{UnixListener, UnixStream};

use anyhow::{Context, Result, anyhow};
use vetogate_authority::project_at;
use vetogate_gate::forward::{self, AGENT_VARIABLE, at_socket};
use vetogate_policy::Policy;
use vetogate_ship::private::Passages;
use vetogate_sys::System;

use super::disclosure::passages;
use crate::setup::current_folder;

/// Set for the clerk, to the name of a socket in the state folder, where no agent can put one.
pub const VARIABLE: &str = "VETOGATE_TIER";

/// Sends each caller the index as the tier is at that moment. It takes no input.
pub fn lend(system: &System, listener: &UnixListener) {
    let load = || {
        let project = project_at(system, &current_folder()?)?.context("it has no policy")?;
        passages(&project.root.context("it has no project")?, &project.policy)
    };
    for caller in listener.incoming().flatten() {
        let index = load().map_err(|error| format!("{error:#}"));
        // A caller that is gone needs no answer.
        let _ = serde_json::to_writer(BufWriter::new(caller), &index);
    }
}

/// The index, if this process works for a clerk.
pub fn lent_passages(policy: &Policy) -> Result<Option<Passages>> {
    let name = env::var(VARIABLE).ok().filter(|it| policy.has_private_tier() && !it.contains('/'));
    let Some(name) = name else { return Ok(None) };
    let fetch = || {
        let socket = forward::folder(&System::from_env()?).join(&name);
        let answer = BufReader::new(at_socket(&socket, UnixStream::connect)?);
        serde_json::from_reader::<_, Result<_, String>>(answer)?.map_err(|why| anyhow!(why))
    };
    fetch().context("cannot compare it with the private tier")
}

/// Whether this process is confined without the private tier. If so, it says so.
pub fn warn_of_hidden_tier(system: &System, policy: &Policy) -> bool {
    let is_hidden = policy.has_private_tier()
        && forward::socket(system).is_some()
        && !policy.reads_private(env::var(AGENT_VARIABLE).ok().as_deref());
    if is_hidden {
        anstream::eprintln!(
            "note: the private tier is absent in this sandbox, so nothing was compared with it. \
             `vetogate submit` does compare."
        );
    }
    is_hidden
}

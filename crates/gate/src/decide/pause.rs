//! Whether agents are paused, on this machine or on the server that a project's requests go to.

use std::fs;
use std::time::Duration;

use vetogate_authority::{Pause, RemoteState, SyncQuery};
use vetogate_effects::Call;
use vetogate_policy::{Verdict, only_reads};
use vetogate_sys::{digest, files};

use crate::{Caller, Evaluation};

/// How often a working agent's machine asks its server about a pause.
const SYNC_EVERY: Duration = Duration::from_secs(10);

pub(super) fn is_paused(caller: &Caller<'_>, call: &Call, evaluation: &Evaluation) -> bool {
    Pause::is_on(caller.system)
        || (RemoteState::is_possible(caller.system)
            && !only_reads(call, &evaluation.effects)
            && evaluation.project_ids.iter().any(|it| is_paused_remotely(caller, it, evaluation)))
}

/// A passing call never waits for the server, so it starts a sync whose news a later call finds.
fn is_paused_remotely(caller: &Caller<'_>, project: &str, evaluation: &Evaluation) -> bool {
    let system = caller.system;
    let query = || SyncQuery {
        project: project.to_owned(),
        session: caller.session_name(),
        content: None,
        requests: Vec::new(),
    };
    if RemoteState::is_paused(system, project) {
        // If the server cannot be asked, the pause holds.
        let _ = caller.inbox.sync(&query());
        return RemoteState::is_paused(system, project);
    }
    if evaluation.judgement.verdict() == Verdict::Pass && RemoteState::is_remote(system, project) {
        let last_sync = system.state.cache().join(format!("synced-{}", digest(project)));
        let age = fs::metadata(&last_sync).and_then(|it| it.modified()).ok();
        if age.and_then(|time| system.clock.age_of(time)).is_none_or(|age| age >= SYNC_EVERY)
            && files::in_folder(&last_sync, || fs::write(&last_sync, "1\n")).is_ok()
        {
            caller.inbox.sync_in_background(query());
        }
    }
    false
}

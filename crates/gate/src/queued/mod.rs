//! Commands that were queued for later, so that whichever session comes next hears of their approval.

mod request;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_authority::{Authority, project_at};
use vetogate_sign::{Content, RequestBody};
use vetogate_sys::{FileError, System, Version, files};

use crate::message::safe_line;
pub use request::{NotQueued, request_to_run};

/// Ends such a request's consequence. It tells the signer what a yes does, and makes that yes last longer.
const LATER: &str = ", once, when an agent comes back to it";
/// Longer than a request waits and its approval lasts.
const KEPT: Duration = Duration::from_hours(9 * 24);
const MOST_TOLD: usize = 5;

/// Only a pointer: the command is reported if a verified approval covers exactly this content.
#[derive(Serialize, Deserialize)]
struct Note {
    version: Version,
    content: Content,
}

/// Whether `propose --run` filed this request, so that no agent is waiting to act on it.
pub fn is_queued(shown: &RequestBody) -> bool {
    shown.session.is_none() && shown.consequence.contains(LATER)
}

pub fn note_queued(system: &System, shown: &RequestBody) -> Result<(), FileError> {
    let file = folder(system).join(format!("{}.json", shown.content.digest()));
    files::store_json(&file, &Note { version: Version, content: shown.content.clone() })
}

/// A line for each queued command of the project at `here` that is approved and has not run.
pub(crate) fn briefing(system: &System, here: &Path) -> Option<String> {
    let notes = files::children(&folder(system)).ok().filter(|all| !all.is_empty())?;
    let authority = Authority::of(system, &project_at(system, here).ok()??).ok()?;
    let approved = |file: &PathBuf| {
        if system
            .clock
            .age_of(fs::metadata(file).ok()?.modified().ok()?)
            .is_some_and(|age| age > KEPT)
        {
            return files::remove(file).ok().and(None);
        }
        let Note { content, .. } = files::load_json(file).ok()??;
        let Content::Call { input, directory, .. } = &content else { return None };
        let approval = authority.approval_of(content.digest()).ok()??;
        let (number, command) = (approval.decision.request?, input.get("command")?.as_str()?);
        Some(safe_line(&format!(
            "Vetogate: request {number}, a queued command, is approved and has not run. \
             In {directory}, run exactly: {command}"
        )))
    };
    let lines = notes.iter().filter_map(approved).take(MOST_TOLD);
    lines.reduce(|all, line| all + "\n" + &line)
}

fn folder(system: &System) -> PathBuf {
    system.state.queued_commands()
}

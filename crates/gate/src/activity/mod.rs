//! What a session's calls named that no snapshot shows: hosts, packages and the exceptions that
//! let them run. Only `vetogate report` reads it, so a line that is not written blocks nothing.
//!
//! Agents can read the file. It holds bare names, and none that a tainted agent gave.

mod installs;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;

use serde::{Deserialize, Serialize};
use vetogate_authority::LogEntry;
use vetogate_effects::{EffectKind, is_local, word};
use vetogate_sys::{FileError, System, Version, digest, files};
use vetogate_text::excerpt;

use crate::agents::holds_taint;
use crate::session::START_LINKS;
use crate::{Caller, Evaluation, Session};
pub use installs::{Install, package_name};

const MOST_HOST_BYTES: usize = 255;
const MOST_WHY_BYTES: usize = 500;

/// One call that was let run, or was put to a person at the client's prompt.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    version: Version,
    /// For a call at the prompt, the digest of its item in the log, which says whether it then ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub hosts: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub installs: BTreeSet<Install>,
    /// The rule that each exception lifted, and its `why`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub exceptions: BTreeSet<(String, String)>,
}

impl Activity {
    fn of(evaluation: &Evaluation) -> Self {
        let mut activity = Self::default();
        for effect in evaluation.effects.iter() {
            let host = match &effect.kind {
                EffectKind::Fetch { host } => Some(host),
                EffectKind::Operation(operation) => operation.host.as_ref(),
                EffectKind::Run(run) => {
                    activity.installs.extend(installs::named_by(run));
                    None
                }
                _ => None,
            };
            let host = host.filter(|it| !is_local(it));
            activity.hosts.extend(host.map(|it| excerpt(&word::display(it), MOST_HOST_BYTES)));
        }
        let excepted = evaluation.judgement.excepted.iter();
        let excepted = excepted.map(|it| (it.rule.clone(), excerpt(&it.why, MOST_WHY_BYTES)));
        Self { exceptions: excepted.collect(), ..activity }
    }

    fn is_empty(&self) -> bool {
        self.hosts.is_empty() && self.installs.is_empty() && self.exceptions.is_empty()
    }

    /// What [`Activity::asked`] holds for the call of this entry.
    pub fn key_of(entry: &LogEntry) -> String {
        digest(&entry.item)
    }
}

impl Caller<'_> {
    /// Call this once the call's taint is recorded. `asked` is its entry, if it goes to the prompt.
    pub(crate) fn record_activity(&self, evaluation: &Evaluation, asked: Option<&LogEntry>) {
        let Some((session, policy)) = self.session.as_ref().zip(evaluation.accepted.as_ref())
        else {
            return;
        };
        let mut activity = Activity::of(evaluation);
        if !activity.is_empty()
            && policy.has_private_tier()
            && session.agents(self.system).caller(&self.identity).taint.is_some()
        {
            (activity.hosts, activity.installs) = Default::default();
        }
        if activity.is_empty() {
            return;
        }
        activity.asked = asked.map(Activity::key_of);
        let Ok(line) = serde_json::to_string(&activity) else { return };
        // One write, so that racing hooks do not mix. Its first break ends a line that a kill cut short.
        let file = files::open_private(&session.file("activity"), File::options().append(true));
        let _ = file.and_then(|mut file| file.write_all(format!("\n{line}").as_bytes()));
    }
}

impl Session {
    /// Oldest first. A line that is not understood is skipped.
    pub fn activity(&self) -> Result<Vec<Activity>, FileError> {
        let path = self.file("activity");
        let bytes = files::if_present(files::read(&path, usize::MAX));
        let bytes = bytes.map_err(FileError::on("read", &path))?.unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        Ok(lines.filter_map(|line| serde_json::from_slice(line).ok()).collect())
    }

    /// Whether any of its agents has read a private file, or may have.
    pub fn is_tainted(&self, system: &System) -> bool {
        START_LINKS.first().is_some_and(|link| holds_taint(system, &self.file(link)))
    }
}

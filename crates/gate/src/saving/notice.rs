//! Telling of work that is gone, and of what no snapshot holds.

use std::collections::BTreeSet;
use std::path::Path;

use vetogate_authority::{Log, LogStatus};
use vetogate_snapshots::{Cause, Loss, Omission, Snapshot, SnapshotError, Store};
use vetogate_text::{excerpt, some_of};

use super::OpenTurn;
use crate::message::safe_line;
use crate::{Caller, TurnReport};

const RULE: &str = "work.lost";
const MOST_NAMED: usize = 8;
const MOST_CALLS: usize = 3;
/// What a database or an editor makes beside a file while it is open, and removes again.
const COMPANIONS: [&str; 8] = ["-wal", "-shm", "-journal", ".swp", ".swo", ".pid", ".lck", "~"];

impl Caller<'_> {
    /// Logs and words what the turn has lost.
    pub(super) fn report_losses(
        &self,
        store: &Store<'_>,
        ended: &Snapshot,
        turn: &OpenTurn,
    ) -> Option<TurnReport> {
        let mut losses = match store.losses(ended) {
            Ok(losses) => losses,
            Err(error) => {
                let person =
                    format!("Vetogate could not check whether this turn lost work: {error}.");
                return Some(TurnReport { agent: None, person: safe_line(&person) });
            }
        };
        losses.retain(|loss| !self.is_ordinary(store, loss, turn));
        let names = Vec::from_iter(losses.iter().map(|it| it.name.as_str()));
        names.first()?;
        let lost = BTreeSet::from_iter(losses.iter().flat_map(|it| &it.path));
        let calls = turn.gone.iter().filter(|it| it.paths.iter().any(|path| lost.contains(path)));
        let calls = Vec::from_iter(calls.map(|it| format!("`{}`", excerpt(&it.call, 120))));
        let when = match calls.is_empty() {
            true => "in this turn".to_owned(),
            false => format!("after {}", some_of(&calls, MOST_CALLS)),
        };
        let command = format!("vetogate restore {} --lost", ended.number);

        let mut entry = self.entry(some_of(&names, 100), LogStatus::Noticed);
        entry.reason = format!("Gone or emptied {when}. `{command}` brings it back.");
        (entry.rule, entry.project) = (Some(RULE.to_owned()), store.worktree.clone());
        // The loss is reported whether or not that can be logged.
        let _ = Log::new(self.system).append(&entry.masked());

        let what = safe_line(&format!(
            "Vetogate [{RULE}]: Work that was saved nowhere else was gone or emptied {when}: {}.",
            some_of(&names, MOST_NAMED)
        ));
        let agent = format!(
            "{what}\nWhy: Nobody approved that.\n\
             Next: Do not rewrite it from memory. Tell the person what happened, and that `{command}` brings it back."
        );
        let person = format!(
            "{what}\nTo bring it back: {command}\nTo take back the whole turn: vetogate undo"
        );
        Some(TurnReport { agent: Some(agent), person })
    }

    /// A move, the agent clearing up after itself, or a tool replacing its output.
    fn is_ordinary(&self, store: &Store<'_>, loss: &Loss, turn: &OpenTurn) -> bool {
        let Some(path) = &loss.path else { return false };
        let was_seen = |gone: &super::open_turn::Gone| {
            gone.moved.contains(path) || (loss.is_agents && gone.removed.contains(path))
        };
        let is_companion =
            path.to_str().is_some_and(|name| COMPANIONS.iter().any(|end| name.ends_with(end)));
        turn.gone.iter().any(was_seen) || is_companion || self.is_tool_output(store, path)
    }

    fn is_tool_output(&self, store: &Store<'_>, path: &Path) -> bool {
        let Some(policy) = &store.policy else { return false };
        let inside = store.name_of(path);
        let mut parts = inside
            .ancestors()
            .enumerate()
            .filter_map(|(up, it)| Some((up, it.file_name()?.to_str()?)));
        inside.is_relative() && parts.any(|(up, name)| policy.is_tool_output(name, up > 0))
    }
}

pub(super) fn of_omissions(omissions: &[Omission], store: &Store<'_>) -> Option<String> {
    let (limits, megabytes) = (store.limits(), |bytes: u64| bytes / 1_000_000);
    let causes = BTreeSet::from_iter(omissions.iter().map(|it| it.cause));
    let sentence = |cause: Cause| {
        let names =
            some_of(omissions.iter().filter(|it| it.cause == cause).map(|it| &it.name), MOST_NAMED);
        let why = match cause {
            Cause::TooLarge => format!("a file may take up to {} MB", megabytes(limits.file)),
            Cause::NoRoom => format!(
                "a snapshot takes up to {} MB, and at most half of the free disk",
                megabytes(limits.snapshot)
            ),
            Cause::Unreadable => {
                return format!("Vetogate keeps no copy of {names}, which it cannot read.");
            }
            Cause::Git => format!("git could not pack them in {} MB", megabytes(limits.file)),
        };
        format!(
            "Vetogate keeps no copy of {names}: {why}. `megabytes` under [restore] in vetogate.toml sets that."
        )
    };
    causes
        .into_iter()
        .map(|cause| safe_line(&sentence(cause)))
        .reduce(|all, part| all + "\n" + &part)
}

pub(super) fn of_failure(error: &SnapshotError) -> String {
    let more = if matches!(error, SnapshotError::TimedOut) {
        " It goes on in the background."
    } else {
        ""
    };
    safe_line(&format!(
        "Vetogate could not take a snapshot, so recent work has no copy: {error}.{more}"
    ))
}

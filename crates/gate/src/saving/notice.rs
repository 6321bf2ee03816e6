//! Telling of work that is gone, and of what no snapshot holds.

use std::collections::BTreeSet;

use vetogate_authority::{Log, LogStatus};
use vetogate_policy::Policy;
use vetogate_snapshots::{Cause, Loss, Omission, Snapshot, SnapshotError, Store};
use vetogate_text::{excerpt, some_of};

use super::open_turn::{Gone, OpenTurn};
use crate::message::safe_line;
use crate::{Caller, TurnReport};

const RULE: &str = "work.lost";
const MOST_NAMED: usize = 8;
const MOST_CALLS: usize = 3;
/// What a database or an editor makes beside a file while it is open, and removes again.
const COMPANIONS: [&str; 10] =
    ["-wal", "-shm", "-journal", ".wal", ".swp", ".swo", ".pid", ".lck", "~", "#"];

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
        // What was still there after an interrupted turn's last call, the person has removed.
        if ended.is_open_ended() {
            losses.retain(|loss| {
                loss.path.as_ref().is_none_or(|it| !turn.watched.contains(it) || it.exists())
            });
        }
        let names = Vec::from_iter(losses.iter().map(|it| it.name.as_str()));
        names.first()?;
        let lost = BTreeSet::from_iter(losses.iter().flat_map(|it| &it.path));
        let calls = turn.gone.iter().filter(|it| it.paths.iter().any(|path| lost.contains(path)));
        let calls = Vec::from_iter(calls.map(|it| format!("`{}`", excerpt(&it.call, 120))));
        let when = match calls.is_empty() {
            true => "in this turn".to_owned(),
            false => format!("after {}", some_of(&calls, MOST_CALLS)),
        };
        let unkept = Vec::from_iter(losses.iter().filter(|it| !it.has_copy).map(|it| &it.name));
        let has_copy = unkept.len() < losses.len();
        let command = format!("vetogate restore {} --lost", ended.number);
        let way_back = match (has_copy, unkept.is_empty()) {
            (true, true) => format!("`{command}` brings it back."),
            (true, false) => format!("`{command}` brings back what has a copy."),
            (false, _) => "Vetogate cannot bring it back.".to_owned(),
        };

        let mut entry = self.entry(some_of(&names, 100), LogStatus::Noticed);
        entry.reason = format!("Gone or emptied {when}. {way_back}");
        (entry.rule, entry.project) = (Some(RULE.to_owned()), store.worktree.clone());
        // The loss is reported whether or not that can be logged.
        let _ = Log::new(self.system).append(&entry.masked());

        let mut what = format!(
            "Vetogate [{RULE}]: Work that was saved nowhere else was gone or emptied {when}: {}.",
            some_of(&names, MOST_NAMED)
        );
        if !unkept.is_empty() {
            what += &format!(" No copy was kept of {}.", some_of(&unkept, MOST_NAMED));
        }
        if store.was_shared(ended) {
            what += " Another agent session was at work here too, and may have done it.";
        }
        let mut person = safe_line(&what);
        let agent = format!(
            "{person}\nWhy: Nobody approved that.\n\
             Next: Do not rewrite it from memory. Tell the person what happened. {way_back}"
        );
        if has_copy {
            person += &format!(
                "\nTo bring it back: {command}\nTo take back all since the prompt: vetogate undo {}",
                ended.number
            );
        }
        Some(TurnReport { agent: Some(agent), person })
    }

    /// A move, the agent clearing up after itself, or a tool replacing its output.
    fn is_ordinary(&self, store: &Store<'_>, loss: &Loss, turn: &OpenTurn) -> bool {
        let Some(path) = &loss.path else { return false };
        let was_seen = |gone: &Gone| {
            gone.moved.contains(path) || (loss.is_agents && gone.removed.contains(path))
        };
        let is_companion =
            path.to_str().is_some_and(|name| COMPANIONS.iter().any(|end| name.ends_with(end)));
        let inside = store.name_of(path);
        let is_output = |policy: &Policy| inside.is_relative() && policy.holds_tool_output(&inside);
        turn.gone.iter().any(was_seen)
            || is_companion
            || store.policy.as_ref().is_some_and(is_output)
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

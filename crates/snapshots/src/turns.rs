//! What an agent's turn changed, as against what a person did before and after it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::changes::{self, Changes, Item, Value};
use crate::error::Result;
use crate::git::{Repository, Worktree};
use crate::snapshot::{Reason, Snapshot};
use crate::stamp::Moment;
use crate::state::State;
use crate::store::Store;
use crate::take::HOOK_TIMEOUT;
use crate::tree::Node;

/// A turn with no call for so long belongs to a client that is gone.
pub const ABANDONED_AFTER: Duration = Duration::from_hours(1);

/// The time from a snapshot to the end of the turn, call or command that followed it.
pub struct Span {
    pub before: State,
    pub after: State,
    pub changes: Changes,
}

/// When a session last did something, if it has gone quiet without ending its turn.
pub type IdleSince<'f> = &'f dyn Fn(&str) -> Option<Moment>;

impl Store<'_> {
    /// `all` are the store's snapshots. A turn with no end lasts until the next one here begins,
    /// or else until `now`.
    pub(crate) fn span(
        &self,
        start: &Snapshot,
        all: &[Snapshot],
        (now, idle_since): (&State, IdleSince<'_>),
    ) -> Result<Span> {
        let before = self.state(start.state)?;
        let idle_since = start.occasion.session.as_deref().and_then(idle_since);
        let takes_over = |it: &&Snapshot| {
            let is_alongside = it.reason() == Reason::Prompt
                && it.occasion.session != start.occasion.session
                && idle_since.is_some_and(|idle| it.made.as_nanosecond() < idle.into());
            it.number > start.number
                && it.worktree == start.worktree
                && matches!(it.reason(), Reason::Prompt | Reason::Revert)
                && !is_alongside
        };
        let (after, idle_since) = match &start.end {
            Some(end) => (self.state(end.state)?, end.idle_since),
            None => {
                let next =
                    all.iter().find(takes_over).map(|it| self.state(it.state)).transpose()?;
                (next.unwrap_or_else(|| now.clone()), idle_since)
            }
        };
        let mut changes = changes::between(&self.objects, &before, &after)?;
        if let Some(idle_since) = idle_since {
            self.drop_later_changes(idle_since, &after, &mut changes);
        }
        match start.reason() {
            reason if reason.begins_turn() => {
                self.keep_to_its_worktrees(start, all, &before, &mut changes)
            }
            // Within the project, its turn covers it.
            reason if reason.is_call() => {
                changes.retain(|item, _| !self.is_inside(&before, item.place()))
            }
            _ => {}
        }
        Ok(Span { before, after, changes })
    }

    /// What changed after an interrupted turn's last call is the person's.
    fn drop_later_changes(&self, idle_since: Moment, after: &State, changes: &mut Changes) {
        // The reflog counts whole seconds, and the call's own are past by then.
        let since = format!("--since=@{}", idle_since / 1_000_000_000);
        let was_set = |folder: &Path, name: &str, commit: Option<&str>| {
            let git = Repository::bare(self.system, folder, Instant::now() + HOOK_TIMEOUT);
            let log = || git.lines(&["log", "-g", &since, "--format=%H", name, "--"], "");
            commit.is_some_and(|commit| log().is_ok_and(|log| log.iter().any(|it| it == commit)))
        };
        let mut has_moved = HashMap::new();
        changes.retain(|item, change| match (item, &change.after) {
            (Item::File(_), Some(Value::Node(node))) => {
                matches!(node, Node::Folder(_))
                    || node.stamp().is_none_or(|it| it.changed <= idle_since)
            }
            (Item::Ref { repository, name }, Some(Value::Target(target))) => {
                item.is_remote_ref() || !was_set(repository, name, target.object())
            }
            (Item::Stash { repository, commit }, Some(_)) => {
                !was_set(repository, "refs/stash", Some(commit))
            }
            (Item::Head { worktree } | Item::Staged { worktree, .. }, _) => {
                let look = || {
                    let own = after.worktree(worktree);
                    own.is_some_and(|it| was_set(&it.git_folder, "HEAD", it.commit.as_deref()))
                };
                !*has_moved.entry(worktree.clone()).or_insert_with(look)
            }
            _ => true,
        });
    }

    /// Whether another session had a turn in the same worktree during this one.
    pub fn was_shared(&self, turn: &Snapshot) -> bool {
        let is_alongside = |it: &Snapshot| {
            let is_recent = it.end.is_some() || it.made > turn.made - ABANDONED_AFTER;
            it.overlaps(turn) && it.worktree == turn.worktree && is_recent
        };
        self.snapshots().is_ok_and(|all| all.iter().any(is_alongside))
    }

    pub(crate) fn is_inside(&self, state: &State, path: &Path) -> bool {
        let tops = state.trees.iter().map(|it| &it.path).chain(&self.project).chain(&self.worktree);
        state.is_gits(path) && state.is_whole || tops.into_iter().any(|top| path.starts_with(top))
    }

    /// In another worktree a person or another agent may have been at work. There only what was
    /// removed counts as the turn's, and not even that while another session was there.
    fn keep_to_its_worktrees(
        &self,
        turn: &Snapshot,
        all: &[Snapshot],
        before: &State,
        changes: &mut Changes,
    ) {
        let Some(main) = self.project.as_deref().and_then(|it| before.worktree_of(it)) else {
            return;
        };
        let siblings = Vec::from_iter(
            before.worktrees.iter().filter(|it| it.shared_folder == main.shared_folder),
        );
        let top_of = |path: &Path| {
            let holding = siblings.iter().filter(|it| path.starts_with(&it.root));
            holding.map(|it| it.root.clone()).max_by_key(|it| it.as_os_str().len())
        };
        let tops = |snapshot: &Snapshot| -> Vec<PathBuf> {
            let folders = [&snapshot.worktree]
                .into_iter()
                .chain(snapshot.end.as_ref().map(|it| &it.worktree));
            folders.flatten().filter_map(|it| top_of(it)).collect()
        };
        let (own, busy) =
            (tops(turn), Vec::from_iter(all.iter().filter(|it| it.overlaps(turn)).flat_map(tops)));
        changes.retain(|item, change| {
            let owner = match item {
                Item::Ref { name, .. } => {
                    siblings.iter().find(|it| it.is_on(name)).map(|it| it.root.clone())
                }
                Item::Stash { .. } => None,
                Item::File(path) if before.is_gits(path) => {
                    let holds = |it: &&&Worktree| {
                        let mut own = it.files.iter().map(|(name, _)| it.git_folder.join(name));
                        own.any(|file| path.starts_with(file))
                    };
                    siblings.iter().find(holds).map(|it| it.root.clone())
                }
                _ => top_of(item.place()),
            };
            let is_emptied = matches!(change.node_after(), Some(Node::File(it)) if it.size == 0);
            let is_loss = change.after.is_none() || (is_emptied && change.before.is_some());
            owner.is_none_or(|top| own.contains(&top) || (is_loss && !busy.contains(&top)))
        });
    }
}

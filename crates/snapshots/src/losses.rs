//! The unsaved work that was there when a turn began, and is gone at its end.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::changes::{self, Change, Item, Value};
use crate::error::Result;
use crate::lookup::Lookup;
use crate::saved::Saved;
use crate::snapshot::{Reason, Snapshot};
use crate::state::State;
use crate::store::Store;
use crate::tree::Node;
use crate::turns::{IdleSince, Span};

/// A file's clock lags by up to so much.
const TICK_NANOSECONDS: i128 = 20_000_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loss {
    /// For a person.
    pub name: String,
    /// `None` for what is git's.
    pub path: Option<PathBuf>,
    /// It was not there when the session began, and last changed in one of the session's turns.
    pub is_agents: bool,
    /// If not, it was too large for the snapshot.
    pub has_copy: bool,
    /// What `restore --lost` has to write for it, besides putting back what is missing.
    pub(crate) rescue: Option<(Item, Value)>,
}

impl Store<'_> {
    /// What was moved, committed or stashed is not lost, and neither is what a person said yes to.
    pub fn losses(&self, turn: &Snapshot) -> Result<Vec<Loss>> {
        // Most turns end here, without a look at any other snapshot.
        let unfinished = (&State::default(), &(|_: &str| None) as IdleSince<'_>);
        if turn.end.is_none() || !self.span(turn, &[], unfinished)?.changes.iter().any(is_suspect) {
            return Ok(Vec::new());
        }
        let all = self.snapshots()?;
        let span = self.span(turn, &all, unfinished)?;
        let approved = self.approved(turn, &all)?;
        let mut saved = Saved::in_span(self, turn, &span)?;
        let own =
            Vec::from_iter(all.iter().filter(|it| it.occasion.session == turn.occasion.session));
        let first = own.first().map(|it| self.state(it.state)).transpose()?.unwrap_or_default();
        let mut at_start = Lookup::new(&self.objects, &first);

        let mut losses = Vec::new();
        for (item, change) in
            span.changes.iter().filter(|it| is_suspect(*it) && !approved.contains(it.0))
        {
            let mut loss = Loss {
                name: self.words_for(item, change.before.as_ref()),
                path: None,
                is_agents: false,
                has_copy: !change.drops_unkept(),
                rescue: None,
            };
            match item {
                Item::File(path) if span.before.is_gits(path) || path.ends_with(".git") => continue,
                Item::File(path) if !saved.has_file(path, change) => {
                    loss.is_agents = at_start.covers(path)
                        && at_start.node(path)?.is_none()
                        && own.iter().any(|it| was_changed_in(it, change));
                    loss.path = Some(path.clone());
                }
                Item::Head { worktree } if has_lost_commits(&span, worktree) => {
                    loss.name =
                        format!("the git repository in {}", self.name_of(worktree).display());
                }
                Item::Staged { worktree, name } if !saved.has_staged(worktree, name, change)? => {
                    loss.rescue = change.before.clone().map(|it| (item.clone(), it));
                }
                Item::Stash { repository, .. } if !saved.has_stash(repository, change) => {}
                Item::Ref { repository, name } if !saved.has_commits(repository, change)? => {
                    // The branch stays where it is now, so its commits get another.
                    if change.after.is_some() {
                        loss.name = format!("commits of {}", loss.name);
                        let name = format!("{name}-before-{}", turn.number);
                        let rescued = Item::Ref { repository: repository.clone(), name };
                        loss.rescue = change.before.clone().map(|it| (rescued, it));
                    }
                }
                _ => continue,
            }
            losses.push(loss);
        }
        losses.dedup();
        Ok(losses)
    }

    /// What the calls changed that a person approved during a turn, or their own `undo`.
    fn approved(&self, turn: &Snapshot, all: &[Snapshot]) -> Result<BTreeSet<Item>> {
        let mut items = BTreeSet::new();
        let is_persons = |it: &&Snapshot| {
            it.number > turn.number && matches!(it.reason(), Reason::AskedCall | Reason::Revert)
        };
        for snapshot in all.iter().filter(is_persons) {
            let Some(end) = &snapshot.end else { continue };
            let (before, after) = (self.state(snapshot.state)?, self.state(end.state)?);
            items.extend(changes::between(&self.objects, &before, &after)?.into_keys());
        }
        Ok(items)
    }
}

fn is_suspect((item, change): (&Item, &Change)) -> bool {
    match item {
        Item::File(_) => change.drops_unsaved() || change.drops_unkept(),
        Item::Ref { .. } => change.before.is_some() && !item.is_remote_ref(),
        Item::Stash { .. } | Item::Head { .. } | Item::Staged { .. } => change.after.is_none(),
    }
}

/// Whether the file, as it was before `change`, had last been written during this turn.
fn was_changed_in(turn: &Snapshot, change: &Change) -> bool {
    let changed = change.node_before().and_then(Node::stamp).map(|it| i128::from(it.changed));
    let start = turn.made.as_nanosecond() - TICK_NANOSECONDS;
    let end = turn.end.as_ref().filter(|_| turn.reason().begins_turn());
    changed.zip(end).is_some_and(|(time, end)| (start..=end.at.as_nanosecond()).contains(&time))
}

/// Whether the checkout's repository is gone, and had commits that no remote has.
fn has_lost_commits(span: &Span, worktree: &Path) -> bool {
    let history =
        span.before.worktree(worktree).and_then(|it| span.before.history(&it.shared_folder));
    history.is_some_and(|it| it.pack.is_some() && span.after.history(&it.shared_folder).is_none())
}

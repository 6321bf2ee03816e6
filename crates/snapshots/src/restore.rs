//! Bringing back what one snapshot holds. Nothing is removed, and nothing newer is replaced.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use crate::apply::Applied;
use crate::changes::{self, Change, Changes, Item, Value, are_alike, git_items};
use crate::error::Result;
use crate::fate::Fate;
use crate::git::{ChangedFiles, Repository};
use crate::lookup::Lookup;
use crate::objects::ContentId;
use crate::plan::{Plan, Planner};
use crate::snapshot::{Occasion, Reason, Snapshot};
use crate::state::{Root, State};
use crate::store::Store;
use crate::take::{Extent, LONG_TIMEOUT};
use crate::tree::{Content, File, Node};

/// Which part of a snapshot is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice<'c> {
    /// The project, or for a call's snapshot what that call changed.
    All,
    /// The files at or below these.
    Paths(&'c [PathBuf]),
    /// What git could not give back, of all that the turn after it removed or emptied.
    Lost,
}

/// For each worktree, what was committed after the snapshot. `None` if git could not say.
type LaterCommits = BTreeMap<PathBuf, Option<ChangedFiles>>;

pub struct Restore<'r> {
    store: &'r Store<'r>,
    snapshot: &'r Snapshot,
    state: State,
    /// How the turn, call or command after the snapshot left things, and what it changed.
    end: Option<State>,
    changes: Option<Changes>,
    choice: Choice<'r>,
}

impl<'r> Restore<'r> {
    pub fn new(store: &'r Store<'r>, snapshot: &'r Snapshot, choice: Choice<'r>) -> Result<Self> {
        let state = store.state(snapshot.state)?;
        let end = snapshot.end.as_ref().map(|end| store.state(end.state)).transpose()?;
        let changes =
            end.as_ref().map(|end| changes::between(&store.objects, &state, end)).transpose()?;
        Ok(Self { store, snapshot, state, end, changes, choice })
    }

    /// The first of the chosen paths that the snapshot does not hold.
    pub fn missing(&self) -> Result<Option<&'r Path>> {
        let mut held = Lookup::new(&self.store.objects, &self.state);
        let Choice::Paths(paths) = self.choice else { return Ok(None) };
        for path in paths {
            let is_above = self.state.named.iter().any(|it| it.path.starts_with(path));
            if !is_above && matches!(held.node(path)?, None | Some(Node::ToolFolder(_))) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    pub fn in_place(&self) -> Result<Applied> {
        let mut writer = self.store.writer(LONG_TIMEOUT)?;
        let named = self.state.named.iter().map(|it| it.path.clone()).collect();
        let (id, now) = writer.capture(&Extent { is_whole: true, named }, true)?;
        let mut planner = Planner::new(&self.store.objects, &now)?;
        let (is_of_whole, mut later_commits) = (self.is_of_whole(), LaterCommits::new());
        for (item, value) in self.items()? {
            let current = planner.current(&item)?;
            // Of a whole project, only the files that differ and that git lacks are worth a word.
            let is_notable = !is_of_whole || value.node().is_some_and(|it| it.unsaved().is_some());
            if are_alike(current.as_ref(), Some(&value)) {
                if !is_of_whole && matches!(item, Item::File(_) | Item::Stash { .. }) {
                    planner.leave(item, Some(value), Fate::Unchanged);
                }
            } else if self.may_replace(&item, current.as_ref(), &now)
                || (is_notable
                    && self.is_reverted(&item, current.as_ref(), &now, &mut later_commits))
            {
                planner.set(item, Some(value))?;
            } else if is_notable {
                planner.leave_as_newer(item, Some(value));
            }
        }
        planner.draws_on(self.state.clone());
        let words = format!("vetogate restore {}", self.snapshot.number);
        writer.apply(
            &planner.finish()?,
            (id, &now),
            Occasion { reason: Reason::Revert, words, session: None },
        )
    }

    /// Writes the files below another folder, and replaces nothing there.
    pub fn to_folder(&self, folder: &Path) -> Result<Applied> {
        let (mut plan, mut origins) = (Plan::default(), BTreeMap::new());
        for (item, value) in self.items()? {
            let Item::File(path) = &item else { continue };
            let name = self.store.name_of(path);
            let below = name.components().filter(|part| matches!(part, Component::Normal(_)));
            let to = folder.join(below.collect::<PathBuf>());
            let is_top = self.store.worktree.as_ref() == Some(path);
            match (fs::symlink_metadata(&to), value.node()) {
                _ if is_top || self.state.is_gits(path) || path.ends_with(".git") => {}
                (Ok(there), Some(Node::Folder(_))) if there.is_dir() => {}
                (Ok(_), node) => {
                    let there = ContentId::of_file(&to).ok().map(|(id, _)| id);
                    let is_same = there.is_some() && there == node.and_then(Node::content_id);
                    plan.left.insert(
                        item,
                        (Some(value), if is_same { Fate::Unchanged } else { Fate::Newer }),
                    );
                }
                (Err(_), Some(node)) if !node.is_kept() => {
                    drop(plan.left.insert(item, (Some(value), Fate::NotKept)))
                }
                (Err(_), _) => {
                    origins.insert(path.clone(), to);
                    plan.steps.insert(item, Change { before: None, after: Some(value) });
                }
            }
        }
        plan.sources.push(self.state.clone());
        Ok(self.store.write_elsewhere(&plan, &origins))
    }

    /// Whether all of the project is meant, and not just what one call put at risk.
    fn is_of_whole(&self) -> bool {
        let is_for_call =
            self.snapshot.reason().is_call() || self.snapshot.reason() == Reason::Revert;
        match self.choice {
            Choice::Paths(_) => false,
            Choice::Lost => self.changes.is_none() && self.state.is_whole,
            Choice::All => {
                self.state.is_whole
                    && !(is_for_call && (self.changes.is_some() || !self.state.named.is_empty()))
            }
        }
    }

    /// What is to come back.
    pub(crate) fn items(&self) -> Result<BTreeMap<Item, Value>> {
        let (objects, state) = (&self.store.objects, &self.state);
        let mut items = BTreeMap::new();
        let mut roots: Vec<Root> = state.named.clone();
        if let Choice::Paths(paths) = self.choice {
            roots.retain(|root| paths.iter().any(|it| root.path.starts_with(it)));
            let mut held = Lookup::new(objects, state);
            for path in paths {
                roots.push(Root { path: path.clone(), node: held.node(path)? });
            }
        } else if self.is_of_whole() {
            roots.extend(state.trees.iter().cloned().chain(state.git_files()));
            items = git_items(objects, state)?;
        } else {
            let changes =
                self.changes.iter().flatten().filter(|(item, change)| {
                    self.choice != Choice::Lost || self.is_lost(item, change)
                });
            items.extend(
                changes.filter_map(|(item, change)| Some((item.clone(), change.before.clone()?))),
            );
            if self.choice == Choice::Lost {
                // The rest comes back even if git can no longer be asked.
                let losses = self.store.losses(self.snapshot).unwrap_or_default();
                items.extend(losses.into_iter().filter_map(|it| it.rescue));
            }
            if self.changes.is_none() || !state.is_whole {
                items.extend(git_items(objects, state)?);
            }
        }
        for Root { path, node } in roots {
            let mut add = |path: &Path, node: &Node| {
                if !matches!(node, Node::ToolFolder(_) | Node::GitFolder) {
                    items.insert(Item::File(path.to_owned()), Value::Node(node.clone()));
                }
                true
            };
            node.map(|node| node.walk(objects, &path, &mut add)).transpose()?;
        }
        Ok(items)
    }

    fn is_lost(&self, item: &Item, change: &Change) -> bool {
        let has_lost_repository = || {
            let heads =
                self.state.worktrees.iter().map(|it| Item::Head { worktree: it.root.clone() });
            heads.filter_map(|it| self.changes.as_ref()?.get(&it)).any(|it| it.after.is_none())
        };
        match (item, change.node_before()) {
            _ if change.after.is_some() => change.drops_unsaved(),
            (Item::Ref { .. } | Item::Stash { .. }, _) => true,
            (Item::File(path), _) if self.state.is_gits(path) => has_lost_repository(),
            (Item::Staged { worktree, name }, _) if self.went_with_its_file(worktree, name) => true,
            (_, None | Some(Node::File(File { content: Content::Committed(_), .. }))) => {
                has_lost_repository()
            }
            _ => true,
        }
    }

    /// Whether a staged file was lost, with the same commit still checked out.
    fn went_with_its_file(&self, worktree: &Path, name: &OsStr) -> bool {
        let change = self.changes.as_ref().and_then(|it| it.get(&Item::File(worktree.join(name))));
        let commit = |state: &State| state.worktree(worktree).map(|it| it.commit.clone());
        change.is_some_and(Change::drops_unsaved)
            && commit(&self.state) == self.end.as_ref().and_then(commit)
    }

    fn may_replace(&self, item: &Item, current: Option<&Value>, now: &State) -> bool {
        let is_as_left = || {
            let change = self.changes.as_ref().and_then(|it| it.get(item));
            change.is_some_and(|change| are_alike(current, change.after.as_ref()))
        };
        let is_chosen = !self.is_of_whole();
        // What belongs to one commit, such as a staged file or a merge, means nothing on another.
        let is_on_same_commit = |place: &Path| {
            let owner = self
                .state
                .worktrees
                .iter()
                .filter(|it| it.root == place || place.starts_with(&it.git_folder));
            owner.max_by_key(|it| it.git_folder.as_os_str().len()).is_none_or(|then| {
                then.head.is_none()
                    || now.worktree(&then.root).is_none_or(|now| now.commit == then.commit)
            })
        };
        match (item, current) {
            (Item::File(path), _) if self.state.is_gits(path) => {
                (is_chosen && is_as_left()) || (current.is_none() && is_on_same_commit(path))
            }
            (Item::Staged { worktree, .. }, None) => {
                (is_chosen && is_as_left()) || is_on_same_commit(worktree)
            }
            (_, None) => true,
            (Item::File(_), Some(_)) => is_as_left(),
            _ if item.is_remote_ref() => false,
            _ => is_chosen && is_as_left(),
        }
    }

    /// Whether a file holds just what was committed before the snapshot, as it does after a reset.
    fn is_reverted(
        &self,
        item: &Item,
        current: Option<&Value>,
        now: &State,
        later_commits: &mut LaterCommits,
    ) -> bool {
        let is_committed = current.and_then(Value::node).is_some_and(Node::is_committed);
        let Some(own) =
            now.worktree_of(item.place()).filter(|_| is_committed && self.changes.is_none())
        else {
            return false;
        };
        let read = || {
            let git =
                Repository::bare(self.store.system, &own.git_folder, Instant::now() + LONG_TIMEOUT);
            let since = format!("--since=@{}", self.snapshot.made.as_second() + 1);
            git.changed_by(&git.reachable(&[&since], own.commit.as_deref(), []).ok()?).ok()
        };
        let changed = later_commits.entry(own.root.clone()).or_insert_with(read).as_ref();
        changed
            .zip(item.place().strip_prefix(&own.root).ok())
            .is_some_and(|(changed, name)| !changed.contains_key(name))
    }
}

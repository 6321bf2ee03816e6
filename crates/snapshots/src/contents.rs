//! What a snapshot holds and what it lacks, for lists and messages.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use vetogate_sys::files;

use crate::changes::{self, Item, Value, git_items};
use crate::error::Result;
use crate::snapshot::Snapshot;
use crate::state::State;
use crate::store::Store;
use crate::take::Writer;
use crate::tree::{Content, File, Node};

/// What can be had from a snapshot and from no later one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contents {
    pub files: Vec<String>,
    /// Branches, stashes and staged files, in words.
    pub git: Vec<String>,
    /// The size of all its files that git does not have.
    pub bytes: u64,
}

/// Something that no snapshot holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Omission {
    pub name: String,
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    TooLarge,
    NoRoom,
    Unreadable,
    /// Git could not be run, or could not pack it within the limit.
    Git,
}

impl Store<'_> {
    /// One for each of `all`, which has the oldest first. A damaged snapshot has none.
    pub fn contents(&self, all: &[Snapshot]) -> Vec<Option<Contents>> {
        let mut next = self.summary().ok().and_then(|it| self.state(it.latest()?).ok());
        let of = |snapshot: &Snapshot| {
            let state = self.state(snapshot.state).ok()?;
            let end = snapshot
                .end
                .as_ref()
                .filter(|_| state.is_whole)
                .and_then(|it| self.state(it.state).ok());
            let later = end.as_ref().or(next.as_ref().filter(|_| state.named.is_empty()));
            let contents = self.contents_of(&state, later).ok();
            next = Some(state).filter(|it| it.is_whole).or(next.take());
            contents
        };
        let mut contents = Vec::from_iter(all.iter().rev().map(of));
        contents.reverse();
        contents
    }

    fn contents_of(&self, state: &State, later: Option<&State>) -> Result<Contents> {
        let mut items = BTreeMap::new();
        match later.filter(|_| state.is_whole) {
            Some(later) => {
                let changes = changes::between(&self.objects, state, later)?.into_iter();
                items.extend(changes.filter_map(|(item, change)| Some((item, change.before?))));
            }
            None if !state.is_whole => items = git_items(&self.objects, state)?,
            None => {}
        }
        for root in &state.named {
            let mut add = |path: &Path, node: &Node| {
                items.insert(Item::File(path.to_owned()), Value::Node(node.clone()));
                true
            };
            root.node
                .as_ref()
                .map(|it| it.walk(&self.objects, &root.path, &mut add))
                .transpose()?;
        }
        let mut contents = Contents { bytes: state.stored_bytes(), ..Contents::default() };
        for (item, value) in &items {
            let list = match (item, value.node()) {
                (Item::File(path), _) if state.is_gits(path) => continue,
                (_, Some(node @ (Node::File(_) | Node::Link { .. }))) if node.is_kept() => {
                    &mut contents.files
                }
                _ if item.is_remote_ref() => continue,
                (Item::File(_) | Item::Head { .. }, _) => continue,
                _ => &mut contents.git,
            };
            list.push(self.words_for(item, Some(value)));
        }
        Ok(contents)
    }

    /// Up to `most` files whose contents only this snapshot has, spread over their folders.
    pub fn unsaved_files(&self, snapshot: &Snapshot, most: usize) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        let state = self.state(snapshot.state)?;
        let mut ahead =
            VecDeque::from_iter(state.trees.into_iter().filter_map(|it| Some((it.path, it.node?))));
        while let Some((path, folder)) = ahead.pop_front().filter(|_| found.len() < most) {
            let entries = folder
                .entries(&self.objects)?
                .into_iter()
                .filter(|(_, it)| it.totals().stored_bytes > 0);
            let (files, folders): (Vec<_>, Vec<_>) =
                entries.partition(|(_, it)| it.unsaved().is_some());
            found.extend(files.into_iter().take(most / 4).map(|(name, _)| path.join(name)));
            ahead.extend(folders.into_iter().map(|(name, node)| (path.join(name), node)));
        }
        found.truncate(most);
        Ok(found)
    }

    pub fn omissions(&self, snapshot: &Snapshot) -> Result<Vec<Omission>> {
        let (state, mut found) = (self.state(snapshot.state)?, Vec::new());
        let name = |path: &Path| self.name_of(path).to_string_lossy().into_owned();
        let mut visit = |path: &Path, node: &Node| {
            let cause = match node {
                Node::File(File { content: Content::TooLarge, .. }) => Some(Cause::TooLarge),
                Node::File(File { content: Content::NoRoom, .. }) => Some(Cause::NoRoom),
                Node::Unreadable => Some(Cause::Unreadable),
                _ => None,
            };
            // A data set is named by its folder.
            let name = match (cause, path.parent()) {
                (Some(Cause::NoRoom), Some(folder)) if Some(folder) != self.worktree.as_deref() => {
                    format!("files in {}/", name(folder))
                }
                _ => name(path),
            };
            found.extend(cause.map(|cause| Omission { name, cause }));
            node.totals().not_kept > 0
        };
        for root in &state.trees {
            root.node
                .as_ref()
                .map(|it| it.walk(&self.objects, &root.path, &mut visit))
                .transpose()?;
        }
        let unpacked = state.histories.iter().filter(|it| !it.is_kept).map(|it| &it.shared_folder);
        for folder in unpacked.chain(state.unread.iter().map(|it| &it.path)) {
            found.push(Omission {
                name: format!("the unpushed commits in {}", name(folder)),
                cause: Cause::Git,
            });
        }
        let mut seen = BTreeSet::new();
        found.retain(|it| seen.insert(it.name.clone()));
        Ok(found)
    }
}

impl Writer<'_, '_> {
    /// The omissions of a snapshot that no earlier call of this has returned.
    pub fn new_omissions(&mut self, snapshot: &Snapshot) -> Result<Vec<Omission>> {
        let mut all = self.store.omissions(snapshot)?;
        let told: BTreeSet<_> = self.summary.told.iter().cloned().collect();
        let current = Vec::from_iter(all.iter().map(|it| files::name_for(&it.name)));
        all.retain(|it| !told.contains(&files::name_for(&it.name)));
        if current != self.summary.told {
            self.summary.told = current;
            self.store.save_summary(&self.summary)?;
        }
        Ok(all)
    }
}

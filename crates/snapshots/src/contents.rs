//! What a snapshot alone holds.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};

use crate::changes::{self, Item, Value, git_items};
use crate::error::Result;
use crate::objects::ContentId;
use crate::snapshot::Snapshot;
use crate::state::State;
use crate::store::Store;
use crate::tree::Node;

/// What a snapshot holds that was changed or removed after it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Contents {
    pub files: Vec<String>,
    /// Branches, stashes and staged files, in words.
    pub git: Vec<String>,
    /// The size of all its files that git does not have.
    pub bytes: u64,
}

/// What the files on the disk hold now. Each is read once, however many snapshots name it.
#[derive(Default)]
struct Present(BTreeMap<PathBuf, Option<ContentId>>);

impl Present {
    fn is_same(&mut self, path: &Path, node: &Node) -> bool {
        match node {
            Node::Link { target, .. } => fs::read_link(path).is_ok_and(|it| it == *target),
            Node::File(file) => {
                let read = || ContentId::of_file(path).ok().map(|(id, _)| id);
                file.content.id().is_some()
                    && fs::symlink_metadata(path)
                        .is_ok_and(|it| it.is_file() && it.len() == file.size)
                    && *self.0.entry(path.to_owned()).or_insert_with(read) == file.content.id()
            }
            _ => false,
        }
    }
}

impl Store<'_> {
    /// One for each of `all`, which has the oldest first. A damaged snapshot has none.
    pub fn contents(&self, all: &[Snapshot]) -> Vec<Option<Contents>> {
        let mut next = self.summary().ok().and_then(|it| self.state(it.latest()?).ok());
        let mut present = Present::default();
        let of = |snapshot: &Snapshot| {
            let state = self.state(snapshot.state).ok()?;
            let end = snapshot
                .end
                .as_ref()
                .filter(|_| state.is_whole)
                .and_then(|it| self.state(it.state).ok());
            let later = end.as_ref().or(next.as_ref().filter(|_| state.named.is_empty()));
            let contents = self.contents_of(&state, later, &mut present).ok();
            next = Some(state).filter(|it| it.is_whole).or(next.take());
            contents
        };
        let mut contents = Vec::from_iter(all.iter().rev().map(of));
        contents.reverse();
        contents
    }

    fn contents_of(
        &self,
        state: &State,
        later: Option<&State>,
        present: &mut Present,
    ) -> Result<Contents> {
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
                // A copy is taken in case, and the call may have spared the file or never run.
                if !present.is_same(path, node) {
                    items.insert(Item::File(path.to_owned()), Value::Node(node.clone()));
                }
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
}

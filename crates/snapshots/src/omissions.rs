//! What a snapshot lacks, of which a person is told once.

use std::collections::BTreeSet;
use std::path::Path;

use vetogate_sys::files;

use crate::error::Result;
use crate::snapshot::Snapshot;
use crate::store::Store;
use crate::take::Writer;
use crate::tree::{Content, File, Node};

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

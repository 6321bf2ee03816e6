//! What all the turns of one agent session have changed, taken together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;

use crate::changes::{Change, Item, are_alike};
use crate::commits::{Commit, Commits};
use crate::error::Result;
use crate::git::{Refs, Repository};
use crate::snapshot::Snapshot;
use crate::state::State;
use crate::store::Store;
use crate::take::{Extent, HOOK_TIMEOUT, LONG_TIMEOUT};
use crate::tree::Node;
use crate::turns::{IdleSince, Span};

const MOST_TEXT_BYTES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub struct Work {
    pub files: Vec<(PathBuf, FileChange)>,
    /// The branches and tags that are gone, in words.
    pub removed_refs: Vec<String>,
    /// Oldest first.
    pub commits: Vec<Commit>,
    /// One for each turn that changed a file whose text was asked for, oldest first.
    pub revisions: Vec<Revision>,
    /// The start of the first turn that changed something.
    pub undo: Option<u64>,
    /// What could not be found out, and why.
    pub gaps: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileChange {
    Added,
    Changed,
    Removed,
}

/// A file that was not there is empty.
#[derive(Debug)]
pub struct Revision {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// What several turns did to one item.
struct Net {
    whole: Change,
    last: Change,
    /// Someone else changed it between two of them.
    is_interleaved: bool,
}

impl Net {
    fn follow(&mut self, next: Change) {
        self.is_interleaved |= !are_alike(self.whole.after.as_ref(), next.before.as_ref());
        self.whole.after.clone_from(&next.after);
        self.last = next;
    }

    /// A file that the agent made and removed again is no change, unless a person worked on it.
    fn change(self) -> Option<Change> {
        match are_alike(self.whole.before.as_ref(), self.whole.after.as_ref()) {
            true => self.is_interleaved.then_some(self.last),
            false => Some(self.whole),
        }
    }
}

impl Store<'_> {
    /// `all` are the store's snapshots. A turn that cannot be read is named in `gaps`.
    pub fn work(
        &self,
        session: &str,
        all: &[Snapshot],
        idle_since: IdleSince<'_>,
        wants_text: &dyn Fn(&Path) -> bool,
    ) -> Work {
        let own = all.iter().filter(|it| it.occasion.session.as_deref() == Some(session));
        let (mut work, mut commits) = (Work::default(), Commits::new(self));
        let (mut nets, mut turn) = (BTreeMap::<Item, Net>::new(), None);
        for start in own.filter(|it| it.begins_span()) {
            turn = Some(start.number).filter(|_| start.reason().begins_turn()).or(turn);
            let span = match self.span_until_now(start, all, idle_since) {
                Ok(span) => span,
                Err(error) => {
                    work.gaps.push(format!("What followed snapshot {}: {error}", start.number));
                    continue;
                }
            };
            if start.end.is_some() && start.is_open_ended() && !span.changes.is_empty() {
                work.gaps.push(format!(
                    "The turn after snapshot {} was interrupted, so a change may be yours.",
                    start.number
                ));
            }
            if let Err(error) = commits.follow(start, &span) {
                work.gaps.push(format!("The commits after snapshot {}: {error}", start.number));
            }
            for (item, change) in &span.changes {
                match item {
                    Item::File(path) if span.before.is_gits(path) => continue,
                    Item::Ref { name, .. } if Refs::is_remote(name) => continue,
                    Item::File(path) if wants_text(path) => {
                        work.revisions.extend(self.revision(path, change, &span));
                    }
                    _ => {}
                }
                work.undo = work.undo.or(turn).or(Some(start.number));
                let first =
                    || Net { whole: change.clone(), last: change.clone(), is_interleaved: false };
                let net = nets.entry(item.clone());
                net.and_modify(|net| net.follow(change.clone())).or_insert_with(first);
            }
        }
        for (item, change) in nets.into_iter().filter_map(|(item, it)| Some((item, it.change()?))) {
            match item {
                Item::File(path) => work.files.extend(kind_of(&change).map(|kind| (path, kind))),
                Item::Ref { .. } if change.after.is_none() => {
                    work.removed_refs.push(self.words_for(&item, None));
                }
                _ => {}
            }
        }
        Work { commits: commits.finish(), ..work }
    }

    /// The project is read only for a turn that has no recorded end.
    fn span_until_now(
        &self,
        start: &Snapshot,
        all: &[Snapshot],
        idle_since: IdleSince<'_>,
    ) -> Result<Span> {
        if start.end.is_some() {
            return self.span(start, all, (&State::default(), idle_since));
        }
        let mut writer = self.writer(LONG_TIMEOUT)?;
        let (_, now) = writer.capture(&Extent::whole(), false)?;
        self.span(start, all, (&now, idle_since))
    }

    fn revision(&self, path: &Path, change: &Change, span: &Span) -> Option<Revision> {
        let text = |node: Option<&Node>, state| match node {
            Some(node) => self.text_of(path, node, state),
            None => Some(String::new()),
        };
        let before = text(change.node_before(), &span.before)?;
        Some(Revision { path: path.into(), before, after: text(change.node_after(), &span.after)? })
    }

    fn text_of(&self, path: &Path, node: &Node, state: &State) -> Option<String> {
        let Node::File(file) = node else { return None };
        let id = file.content.id().filter(|_| file.size <= MOST_TEXT_BYTES)?;
        let committed = || {
            let folder = &state.worktree_of(path)?.shared_folder;
            let git = Repository::bare(self.system, folder, Instant::now() + HOOK_TIMEOUT);
            Some(git.blobs(&[id.blob]).ok()?.pop()?.1)
        };
        String::from_utf8(self.objects.get_bytes(&id.object).ok().or_else(committed)?).ok()
    }
}

/// A folder counts only by its files.
fn kind_of(change: &Change) -> Option<FileChange> {
    let is_file = |node: Option<&Node>| node.is_some_and(|it| !matches!(it, Node::Folder(_)));
    match (is_file(change.node_before()), is_file(change.node_after())) {
        (false, true) => Some(FileChange::Added),
        (true, true) => Some(FileChange::Changed),
        (true, false) => Some(FileChange::Removed),
        (false, false) => None,
    }
}

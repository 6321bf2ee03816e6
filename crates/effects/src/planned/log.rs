//! Every change that a call may make to a file, by path.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::view::{ChangeSet, View};
use crate::budget::text_bytes;
use crate::stream::{LONGEST_JOINED, Stream};
use crate::{Entry, word};

/// Older versions of a path are kept without their text, and count as possible on every path.
const MAX_VERSIONS: usize = 16;
/// How many paths a name with holes in it is compared with.
const MAX_ALIASES: usize = 16;

/// What is at a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Planned {
    File(Stream),
    Folder,
    Link(PathBuf),
    Missing,
}

impl Planned {
    /// Text that is longer than joined output can be is shared with the effect that writes it.
    fn own_bytes(&self) -> usize {
        match self {
            Self::File(Stream::Text(text)) if text.len() <= LONGEST_JOINED => text.len(),
            Self::Link(target) => target.as_os_str().len(),
            _ => 0,
        }
    }

    pub fn entry(&self) -> Option<Entry> {
        match self {
            Self::File(_) => Some(Entry::File),
            Self::Folder => Some(Entry::Folder),
            Self::Link(_) => Some(Entry::Link),
            Self::Missing => None,
        }
    }
}

#[derive(Debug)]
struct PathVersion {
    /// `None` for one of the older versions.
    change: Option<usize>,
    state: Planned,
}

/// Paths are kept as text, which compares much faster than a `Path` does.
#[derive(Debug, Default)]
pub(crate) struct PlannedFiles {
    /// Oldest first.
    versions: BTreeMap<Box<str>, Vec<PathVersion>>,
    /// The removed paths that may have been folders.
    removed_folders: BTreeSet<Box<str>>,
    /// The latest paths with holes in their last name.
    partly_known: VecDeque<Box<str>>,
    has_links: bool,
    changes: usize,
    held_bytes: usize,
    /// The view of the path through the script that is being read.
    pub view: View,
    /// Changes by commands that run alongside the present one, and so may come at any time.
    pub concurrent: ChangeSet,
    /// Files and folders whose present contents the call has put somewhere else.
    saved: BTreeSet<Box<str>>,
}

/// What the call may have left at a path.
#[derive(Default)]
pub(crate) struct Outcomes<'p> {
    /// Newest first.
    pub states: Vec<&'p Planned>,
    /// Whatever the disk has at the path has certainly been replaced or removed.
    pub hides_disk: bool,
}

impl PlannedFiles {
    /// The number that the next change gets.
    pub fn changes(&self) -> usize {
        self.changes
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    pub fn has_links(&self) -> bool {
        self.has_links
    }

    pub fn put(&mut self, path: &Path, state: Planned) {
        let path = path.to_string_lossy();
        self.has_links |= matches!(state, Planned::Link(_));
        if !word::is_known(word::base_name(&path)) && !self.versions.contains_key(&*path) {
            self.partly_known.truncate(MAX_ALIASES - 1);
            self.partly_known.push_front(path.as_ref().into());
        }
        let length = path.len();
        let versions = self.versions.entry(path.into()).or_insert_with(|| {
            self.held_bytes += 2 * text_bytes(0) + length;
            Vec::with_capacity(1)
        });
        self.held_bytes += size_of::<PathVersion>() + state.own_bytes();
        versions.push(PathVersion { change: Some(self.changes), state });
        self.held_bytes -= forget_oldest(versions);
        self.number_change();
    }

    /// Gives the next number to a change that has happened on the present path.
    pub fn number_change(&mut self) -> usize {
        self.view.add(self.changes);
        self.changes += 1;
        self.changes - 1
    }

    /// Removes a path with all that is below it.
    pub fn remove_tree(&mut self, path: &Path) {
        if self.removed_folders.insert(path.to_string_lossy().into()) {
            self.held_bytes += text_bytes(path.as_os_str().len());
        }
        self.put(path, Planned::Missing);
    }

    /// Gives a file that this change opened the text that was then written to it.
    pub fn fill(&mut self, path: &Path, change: usize, contents: Stream) {
        let mut versions = self.versions.get_mut(&*path.to_string_lossy()).into_iter().flatten();
        if let Some(version) = versions.find(|version| version.change == Some(change)) {
            self.held_bytes -= version.state.own_bytes();
            version.state = Planned::File(contents);
            self.held_bytes += version.state.own_bytes();
        }
    }

    pub fn outcomes(&self, path: &str) -> Outcomes<'_> {
        let mut versions: Vec<_> = self.versions_of(path).iter().rev().collect();
        if !self.removed_folders.is_empty() {
            let removed = folders_of(path).filter(|folder| self.removed_folders.contains(*folder));
            let of_folders = removed.flat_map(|folder| self.versions_of(folder));
            versions.extend(of_folders.filter(|version| version.state == Planned::Missing));
            versions.sort_by_key(|version| std::cmp::Reverse(version.change));
        }
        let mut outcomes = Outcomes::default();
        for PathVersion { change, state } in versions {
            let is_possible = change.is_none_or(|change| self.view.possible.contains(change));
            if (is_possible && !outcomes.hides_disk)
                || change.is_some_and(|change| self.concurrent.contains(change))
            {
                outcomes.states.push(state);
            }
            outcomes.hides_disk |= change.is_some_and(|change| self.view.certain.contains(change));
        }
        outcomes
    }

    fn versions_of(&self, path: &str) -> &[PathVersion] {
        self.versions.get(path).map_or(&[], Vec::as_slice)
    }

    /// The changed paths that may be this one under another spelling, since one of the two has
    /// holes in its last name.
    pub fn aliases<'p>(&'p self, path: &'p str) -> Vec<&'p str> {
        let may_be = |partly: &str, known: &str| {
            partly.rsplit_once('/').zip(known.rsplit_once('/')).is_some_and(|(partly, known)| {
                partly.0 == known.0
                    && word::is_known(known.1)
                    && word::fits(&partly.1.replace(word::is_hole, "*"), known.1)
            })
        };
        if word::is_known(word::base_name(path)) {
            return self
                .partly_known
                .iter()
                .map(|it| &**it)
                .filter(|it| may_be(it, path))
                .collect();
        }
        let near = self.starting_with(word::known_prefix(path)).take(MAX_ALIASES);
        near.filter(|known| may_be(path, known)).collect()
    }

    /// The changed paths whose text starts in this way.
    pub fn starting_with<'p>(&'p self, start: &'p str) -> impl Iterator<Item = &'p str> {
        let from_there = self.versions.range::<str, _>((Bound::Included(start), Bound::Unbounded));
        from_there.map(|(path, _)| &**path).take_while(move |path| path.starts_with(start))
    }

    pub fn mark_saved(&mut self, path: &Path) {
        if self.saved.insert(path.to_string_lossy().into()) {
            self.held_bytes += text_bytes(path.as_os_str().len());
        }
    }

    pub fn is_saved(&self, path: &Path) -> bool {
        let text = path.to_string_lossy();
        !self.saved.is_empty()
            && folders_of(&text).chain([&*text]).any(|it| self.saved.contains(it))
    }
}

/// The folders above a path, from the top.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').filter_map(|(end, _)| path.get(..end))
}

/// Gives the number of bytes that this frees.
fn forget_oldest(versions: &mut Vec<PathVersion>) -> usize {
    let forgotten = versions.partition_point(|version| version.change.is_none());
    if versions.len() - forgotten <= MAX_VERSIONS {
        return 0;
    }
    let oldest = versions.remove(forgotten).state;
    let freed = size_of::<PathVersion>() + oldest.own_bytes();
    let state = match oldest {
        Planned::File(_) => Planned::File(Stream::unknown()),
        Planned::Link(_) if forgotten >= MAX_VERSIONS => Planned::Link(word::unknown().into()),
        other => other,
    };
    if !versions.iter().take(forgotten).any(|version| version.state == state) {
        versions.insert(forgotten, PathVersion { change: None, state });
    }
    freed
}

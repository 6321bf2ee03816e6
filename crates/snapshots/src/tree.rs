//! A folder as a snapshot holds it. A folder that has not changed is the same object again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_sys::FileError;

use crate::objects::{ContentId, Objects, Stored};
use crate::stamp::Stamp;

/// Sorted by name.
pub type Entries = Vec<(OsString, Node)>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Node {
    File(File),
    Link {
        target: OsString,
        stamp: Stamp,
    },
    Folder(Folder),
    /// Installed dependencies or a marked cache.
    ToolFolder(Stamp),
    /// What it holds is saved by asking git.
    GitFolder,
    Unreadable,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub mode: u32,
    pub size: u64,
    pub stamp: Stamp,
    pub content: Content,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// Git could not give it back, so it is in the store.
    Stored(ContentId),
    /// The checked-out commit holds exactly these bytes.
    Committed(ContentId),
    TooLarge,
    /// The snapshot, or the disk, was full.
    NoRoom,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Folder {
    pub mode: u32,
    pub stamp: Stamp,
    pub entries: Stored<Entries>,
    pub totals: Totals,
}

/// Sums over all that is below a node, by which a search passes over most folders.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub stored_bytes: u64,
    pub not_kept: u64,
}

impl Totals {
    pub fn of<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        nodes.into_iter().map(Node::totals).fold(Self::default(), |sum, it| Self {
            stored_bytes: sum.stored_bytes + it.stored_bytes,
            not_kept: sum.not_kept + it.not_kept,
        })
    }
}

impl Content {
    pub fn id(self) -> Option<ContentId> {
        match self {
            Self::Stored(id) | Self::Committed(id) => Some(id),
            Self::TooLarge | Self::NoRoom => None,
        }
    }
}

impl Node {
    pub fn totals(&self) -> Totals {
        match self {
            Self::Folder(folder) => folder.totals,
            Self::File(File { content: Content::Stored(_), size, .. }) => {
                Totals { stored_bytes: *size, not_kept: 0 }
            }
            other => Totals { stored_bytes: 0, not_kept: (!other.is_kept()).into() },
        }
    }

    /// Whether it could be brought back, if anyone wanted to.
    pub fn is_kept(&self) -> bool {
        match self {
            Self::File(file) => file.content.id().is_some(),
            Self::Unreadable => false,
            _ => true,
        }
    }

    /// The contents of a file that is not empty, and that only the store has a copy of.
    pub fn unsaved(&self) -> Option<ContentId> {
        match self {
            Self::File(File { content: Content::Stored(id), size: 1.., .. }) => Some(*id),
            _ => None,
        }
    }

    pub fn is_committed(&self) -> bool {
        matches!(self, Self::File(File { content: Content::Committed(_), .. }))
    }

    /// 0 for all but a file.
    pub fn size(&self) -> u64 {
        if let Self::File(file) = self { file.size } else { 0 }
    }

    pub fn content_id(&self) -> Option<ContentId> {
        if let Self::File(file) = self { file.content.id() } else { None }
    }

    pub fn stamp(&self) -> Option<Stamp> {
        match self {
            Self::File(File { stamp, .. })
            | Self::Folder(Folder { stamp, .. })
            | Self::Link { stamp, .. }
            | Self::ToolFolder(stamp) => Some(*stamp),
            Self::GitFolder | Self::Unreadable => None,
        }
    }

    /// Whether a person would call them the same. Of a folder only the mode counts.
    pub fn looks_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => match (one.content.id(), other.content.id()) {
                (Some(id), Some(other_id)) => id == other_id && one.mode == other.mode,
                _ => one.stamp == other.stamp,
            },
            (Self::Link { target, .. }, Self::Link { target: other, .. }) => target == other,
            (Self::Folder(one), Self::Folder(other)) => one.mode == other.mode,
            _ => self == other,
        }
    }

    pub fn entries(&self, objects: &Objects) -> Result<Entries, FileError> {
        if let Self::Folder(folder) = self { objects.get(folder.entries) } else { Ok(Vec::new()) }
    }

    /// Visits this node and, in each one for which `visit` returns true, those below it.
    pub fn walk(
        &self,
        objects: &Objects,
        path: &Path,
        visit: &mut dyn FnMut(&Path, &Self) -> bool,
    ) -> Result<(), FileError> {
        let mut ahead: Vec<(PathBuf, Self)> = vec![(path.to_owned(), self.clone())];
        while let Some((path, node)) = ahead.pop() {
            if visit(&path, &node) {
                let entries = node.entries(objects)?.into_iter().rev();
                ahead.extend(entries.map(|(name, node)| (path.join(name), node)));
            }
        }
        Ok(())
    }
}

/// Pairs the items of two lists that are sorted by their first halves.
pub fn side_by_side<K: Ord, A, B>(
    left: impl IntoIterator<Item = (K, A)>,
    right: impl IntoIterator<Item = (K, B)>,
) -> impl Iterator<Item = (K, Option<A>, Option<B>)> {
    let (mut left, mut right) = (left.into_iter().peekable(), right.into_iter().peekable());
    std::iter::from_fn(move || {
        match left.next_if(|(key, _)| right.peek().is_none_or(|(other, _)| key <= other)) {
            Some((key, value)) => {
                let other = right.next_if(|(other, _)| *other == key);
                Some((key, Some(value), other.map(|(_, value)| value)))
            }
            None => right.next().map(|(key, value)| (key, None, Some(value))),
        }
    })
}

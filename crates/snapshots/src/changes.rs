//! What differs between two states, item by item.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::git::{IndexEntry, Refs, Stash, Target};
use crate::objects::Objects;
use crate::state::State;
use crate::tree::{Node, side_by_side};

/// One thing that can change by itself.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    File(PathBuf),
    /// A repository is named by the git folder that its worktrees share.
    Ref {
        repository: PathBuf,
        name: String,
    },
    Stash {
        repository: PathBuf,
        commit: String,
    },
    /// What a worktree has checked out.
    Head {
        worktree: PathBuf,
    },
    Staged {
        worktree: PathBuf,
        name: OsString,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Node(Node),
    Target(Target),
    /// With its place in the list, from the oldest.
    Stash(Stash, usize),
    Staged(IndexEntry),
}

/// `None` on a side means that the item is not there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub before: Option<Value>,
    pub after: Option<Value>,
}

pub type Changes = BTreeMap<Item, Change>;

impl Item {
    /// Whether it tells what a remote holds, which no undo takes back.
    pub fn is_remote_ref(&self) -> bool {
        matches!(self, Self::Ref { name, .. } if Refs::is_remote(name))
    }

    /// The file, or the folder that the item belongs to.
    pub fn place(&self) -> &Path {
        match self {
            Self::File(path)
            | Self::Ref { repository: path, .. }
            | Self::Stash { repository: path, .. }
            | Self::Head { worktree: path }
            | Self::Staged { worktree: path, .. } => path,
        }
    }
}

impl Value {
    pub fn node(&self) -> Option<&Node> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }
}

impl Change {
    pub fn node_before(&self) -> Option<&Node> {
        self.before.as_ref()?.node()
    }

    pub fn node_after(&self) -> Option<&Node> {
        self.after.as_ref()?.node()
    }

    pub fn swaps_file_and_folder(&self) -> bool {
        let is_folder = |it: &Node| matches!(it, Node::Folder(_));
        let sides = self.node_before().zip(self.node_after());
        sides.is_some_and(|(before, after)| is_folder(before) != is_folder(after))
    }

    /// Whether a file of which there is no copy is gone or empty.
    pub fn drops_unkept(&self) -> bool {
        let is_unkept = |it: &Node| matches!(it, Node::File(_)) && !it.is_kept();
        self.node_before().is_some_and(is_unkept)
            && self.node_after().is_none_or(|it| it.size() == 0)
    }

    /// Whether a file that only the store has is gone, empty, or back to what is committed.
    pub fn drops_unsaved(&self) -> bool {
        let after = self.node_after();
        self.node_before().and_then(Node::unsaved).is_some_and(|id| {
            after.is_none_or(|it| {
                it.unsaved().is_none() && it.is_kept() && it.content_id() != Some(id)
            })
        })
    }
}

pub fn are_alike(one: Option<&Value>, other: Option<&Value>) -> bool {
    match (one, other) {
        (Some(Value::Node(one)), Some(Value::Node(other))) => one.looks_like(other),
        (Some(Value::Stash(..)), Some(Value::Stash(..))) => true,
        _ => one == other,
    }
}

/// Only places that both states looked at are compared. What is git's in a repository that
/// `before` does not know is left out.
pub fn between(objects: &Objects, before: &State, after: &State) -> Result<Changes> {
    let mut changes = Changes::new();
    let mut ahead = Vec::new();
    for root in before.trees.iter().filter(|_| after.is_whole) {
        let later =
            after.trees.iter().find(|it| it.path == root.path).and_then(|it| it.node.clone());
        ahead.push((root.path.clone(), root.node.clone(), later));
    }
    let named: BTreeMap<_, _> = after.named.iter().map(|it| (&it.path, &it.node)).collect();
    for root in &before.named {
        ahead.extend(
            named
                .get(&root.path)
                .map(|later| (root.path.clone(), root.node.clone(), (*later).clone())),
        );
    }
    let known = comparable(before, after);
    if known.worktrees != after.worktrees || known.histories != after.histories {
        let mut later = after.clone();
        later.worktrees.retain(|it| known.worktree(&it.root).is_some());
        later.histories.retain(|it| known.history(&it.shared_folder).is_some());
        let files =
            |state: &State| BTreeMap::from_iter(state.git_files().map(|it| (it.path, it.node)));
        ahead.extend(
            side_by_side(files(&known), files(&later))
                .map(|(path, old, new)| (path, old.flatten(), new.flatten())),
        );
        for (item, before, after) in
            side_by_side(git_items(objects, &known)?, git_items(objects, &later)?)
        {
            if !are_alike(before.as_ref(), after.as_ref()) {
                changes.insert(item, Change { before, after });
            }
        }
    }
    while let Some((path, old, new)) = ahead.pop() {
        compare(objects, path, (old, new), &mut ahead, &mut changes)?;
    }
    Ok(changes)
}

/// The repositories of `before` of which `after` can say whether they changed.
fn comparable(before: &State, after: &State) -> State {
    let mut known = State { trees: Vec::new(), named: Vec::new(), ..before.clone() };
    let was_looked_at = |root: &Path| {
        let is_covered = after.is_whole || after.named.iter().any(|it| root.starts_with(&it.path));
        is_covered && after.unread.iter().all(|it| it.path != root)
    };
    known.worktrees.retain(|it| was_looked_at(&it.root));
    let State { worktrees, histories, .. } = &mut known;
    histories
        .retain(|history| worktrees.iter().any(|it| it.shared_folder == history.shared_folder));
    known
}

type Pair = (PathBuf, Option<Node>, Option<Node>);

fn compare(
    objects: &Objects,
    path: PathBuf,
    (old, new): (Option<Node>, Option<Node>),
    ahead: &mut Vec<Pair>,
    changes: &mut Changes,
) -> Result<()> {
    // A tool's folder holds no work, and `.git` is compared through its refs.
    let unless_unsaved =
        |node: Option<Node>| node.filter(|it| !matches!(it, Node::ToolFolder(_) | Node::GitFolder));
    if matches!(
        (&old, &new),
        (Some(Node::Folder(_)), Some(Node::ToolFolder(_))) | (Some(Node::ToolFolder(_)), _)
    ) {
        return Ok(());
    }
    let (old, new) = (unless_unsaved(old), unless_unsaved(new));
    let has_same_entries = match (&old, &new) {
        (Some(Node::Folder(one)), Some(Node::Folder(other))) => one.entries == other.entries,
        (Some(Node::Unreadable), _) | (_, Some(Node::Unreadable)) => true,
        _ => false,
    };
    if !has_same_entries {
        let entries =
            |node: &Option<Node>| node.as_ref().map_or(Ok(Vec::new()), |it| it.entries(objects));
        let pairs = side_by_side(entries(&old)?, entries(&new)?).filter(|(_, old, new)| old != new);
        ahead.extend(pairs.map(|(name, old, new)| (path.join(name), old, new)));
    }
    let (before, after) = (old.map(Value::Node), new.map(Value::Node));
    if !are_alike(before.as_ref(), after.as_ref()) {
        changes.insert(Item::File(path), Change { before, after });
    }
    Ok(())
}

/// Every item of a state but its files.
pub fn git_items(objects: &Objects, state: &State) -> Result<BTreeMap<Item, Value>> {
    let mut items = BTreeMap::new();
    for history in &state.histories {
        let (refs, repository) = (objects.get(history.refs)?, || history.shared_folder.clone());
        for (name, target) in refs.named {
            items.insert(Item::Ref { repository: repository(), name }, Value::Target(target));
        }
        for (place, stash) in refs.stashes.into_iter().enumerate() {
            let item = Item::Stash { repository: repository(), commit: stash.commit.clone() };
            items.insert(item, Value::Stash(stash, place));
        }
    }
    for own in &state.worktrees {
        let worktree = || own.root.clone();
        items.extend(
            own.head.clone().map(|it| (Item::Head { worktree: worktree() }, Value::Target(it))),
        );
        for (name, entry) in objects.get(own.index)? {
            items.insert(Item::Staged { worktree: worktree(), name }, Value::Staged(entry));
        }
    }
    Ok(items)
}

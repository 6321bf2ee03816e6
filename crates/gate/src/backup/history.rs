//! The work that only git holds: stashes, unmerged branches and staged versions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_effects::{GitQuestion, MachineFacts, OperationKind};

use super::{Fate, Restored};
use crate::DiskFacts;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct History {
    pub root: PathBuf,
    items: Vec<Item>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Item {
    kind: Kind,
    object: String,
    /// A stash's subject, a branch's name, or a file's path.
    name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Stash,
    Branch,
    Staged { mode: String },
}

impl Item {
    fn words(&self) -> String {
        match self.kind {
            Kind::Stash => format!("the stash \"{}\"", self.name),
            Kind::Branch => format!("the branch {}", self.name),
            Kind::Staged { .. } => format!("what was staged in {}", self.name),
        }
    }
}

impl History {
    /// What the acts put at risk, with a pack of its objects: git itself may prune them any day.
    pub fn take(
        facts: &DiskFacts<'_>,
        root: &Path,
        acts: &[OperationKind],
        staged: &BTreeSet<PathBuf>,
    ) -> Option<(Self, Vec<u8>)> {
        let mut items = Vec::new();
        if acts.contains(&OperationKind::DropStash) {
            items.extend(stashes(facts, root)?.into_iter().rev());
        }
        let head = facts.git(root, GitQuestion::Commit("HEAD")).ok()??.pop();
        if acts.contains(&OperationKind::DropCommits) {
            let unmerged = head.as_ref().map(|_| "--no-merged=HEAD");
            let listing =
                ["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads"];
            let arguments: Vec<_> = listing.into_iter().chain(unmerged).collect();
            items.extend(listed(facts, root, &arguments, &Kind::Branch)?);
        }
        if !staged.is_empty() {
            let index = facts.run_git(root, &["ls-files", "--stage", "-z"], b"")?;
            items.extend(String::from_utf8_lossy(&index).split('\0').filter_map(|entry| {
                let (fields, name) = entry.split_once('\t')?;
                let (mode, object) = fields.strip_suffix(" 0")?.split_once(' ')?;
                let kind = Kind::Staged { mode: mode.to_owned() };
                // A submodule's commit is not among this repository's objects.
                (staged.contains(&root.join(name)) && mode != "160000").then(|| Item {
                    kind,
                    object: object.to_owned(),
                    name: name.to_owned(),
                })
            }));
        }
        let wanted = items.iter().map(|item| format!("{}\n", item.object));
        let revisions: String = wanted.chain(head.map(|head| format!("^{head}\n"))).collect();
        let pack = facts.run_git(
            root,
            &["pack-objects", "--revs", "--stdout", "-q"],
            revisions.as_bytes(),
        )?;
        Some((Self { root: root.to_owned(), items }, pack))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.items.iter().map(Item::words)
    }

    /// `is_as_left`: whether a file may have its staged version back.
    pub fn bring_back(
        &self,
        facts: &DiskFacts<'_>,
        pack: &[u8],
        is_as_left: impl Fn(&Path) -> bool,
    ) -> Vec<Restored> {
        let git = |arguments: &[&str]| facts.run_git(&self.root, arguments, b"");
        let is_unpacked = facts.run_git(&self.root, &["unpack-objects", "-q"], pack).is_some();
        let stashes = stashes(facts, &self.root).unwrap_or_default();
        let commit =
            |name: &str| git(&["rev-parse", "--quiet", "--verify", name]).unwrap_or_default();
        let restore = |item: &Item| {
            let Item { kind, object, name } = item;
            let done = match kind {
                _ if !is_unpacked => None,
                Kind::Stash if stashes.iter().any(|it| it.object == *object) => {
                    return Fate::Unchanged;
                }
                Kind::Stash => git(&["stash", "store", "--message", name, object]),
                Kind::Branch => match commit(&format!("refs/heads/{name}")) {
                    now if now.is_empty() => git(&["branch", "--", name, object]),
                    now if now.starts_with(object.as_bytes()) => return Fate::Unchanged,
                    _ => return Fate::Moved { commit: object.clone() },
                },
                Kind::Staged { .. }
                    if commit(&format!(":0:{name}")).starts_with(object.as_bytes()) =>
                {
                    return Fate::Unchanged;
                }
                Kind::Staged { .. } if !is_as_left(&self.root.join(name)) => return Fate::Newer,
                Kind::Staged { mode } => {
                    git(&["update-index", "--add", "--cacheinfo", mode, object, name])
                }
            };
            done.map_or_else(|| Fate::Failed { why: "git refused".to_owned() }, |_| Fate::Restored)
        };
        self.items.iter().map(|item| Restored { name: item.words(), fate: restore(item) }).collect()
    }
}

fn stashes(facts: &DiskFacts<'_>, root: &Path) -> Option<Vec<Item>> {
    listed(facts, root, &["stash", "list", "--format=%H %gs"], &Kind::Stash)
}

/// The items of a listing that gives an object and a name on each line.
fn listed(facts: &DiskFacts<'_>, root: &Path, command: &[&str], kind: &Kind) -> Option<Vec<Item>> {
    let item = |line: &str| {
        let (object, name) = line.split_once(' ')?;
        Some(Item { kind: kind.clone(), object: object.to_owned(), name: name.to_owned() })
    };
    Some(
        String::from_utf8_lossy(&facts.run_git(root, command, b"")?)
            .lines()
            .filter_map(item)
            .collect(),
    )
}

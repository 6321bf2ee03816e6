//! The stored form of a repository.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::objects::{ObjectId, Stored};
use crate::tree::Node;

/// A digest of some files' stamps. `None` if one of them was too fresh to go by.
pub type Fingerprint = Option<String>;

/// What belongs to one checkout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worktree {
    #[serde(with = "crate::any_path")]
    pub root: PathBuf,
    #[serde(with = "crate::any_path")]
    pub git_folder: PathBuf,
    #[serde(with = "crate::any_path")]
    pub shared_folder: PathBuf,
    pub refs_fingerprint: Fingerprint,
    pub index_fingerprint: Fingerprint,
    pub head: Option<Target>,
    /// `None` before the first commit.
    pub commit: Option<String>,
    pub index: Stored<Index>,
    /// Those of [`OWN_FILES`](super::OWN_FILES) that are there.
    pub files: Vec<(String, Node)>,
}

/// The entries of the index that are not simply those of the checked-out commit.
pub type Index = BTreeMap<OsString, IndexEntry>;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexEntry {
    /// None for a staged removal, and several in a conflict.
    pub versions: Vec<Version>,
    pub assume_unchanged: bool,
    pub skip_worktree: bool,
    pub intent_to_add: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub mode: String,
    pub object: String,
    pub stage: String,
}

/// What all checkouts of a repository share.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct History {
    #[serde(with = "crate::any_path")]
    pub shared_folder: PathBuf,
    pub refs: Stored<Refs>,
    /// The objects that no remote has. `None` if there are none, or if they were not kept.
    pub pack: Option<Stored<Pack>>,
    pub is_kept: bool,
    /// Those of [`SHARED_FILES`](super::SHARED_FILES) that are there.
    pub files: Vec<(String, Node)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refs {
    /// By their full names.
    pub named: BTreeMap<String, Target>,
    /// Oldest first.
    pub stashes: Vec<Stash>,
    /// What else the packs hold: detached commits, those of a merge under way, and staged files.
    pub unnamed: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Object(String),
    /// The full name of another ref.
    Symbolic(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stash {
    pub commit: String,
    pub message: String,
}

/// A git pack of what is new since the one before it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pack {
    pub data: ObjectId,
    pub earlier: Option<Stored<Pack>>,
    /// The size of the chain's first pack, and that of all of them.
    pub first_bytes: u64,
    pub chain_bytes: u64,
}

impl Target {
    pub fn object(&self) -> Option<&str> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

impl Version {
    /// A submodule's commit is not among this repository's objects.
    pub fn own_object(&self) -> Option<&str> {
        (self.mode != "160000").then_some(&self.object)
    }
}

impl Refs {
    pub fn is_remote(name: &str) -> bool {
        name.starts_with("refs/remotes/")
    }

    /// The objects that remotes are known to have.
    pub fn pushed(&self) -> BTreeSet<&str> {
        let remote = self.named.iter().filter(|(name, _)| Self::is_remote(name));
        remote.filter_map(|(_, target)| target.object()).collect()
    }

    /// The objects from which all others can be reached.
    pub fn tips(&self) -> BTreeSet<&str> {
        let others = self.stashes.iter().map(|it| &it.commit).chain(&self.unnamed);
        self.named.values().filter_map(Target::object).chain(others.map(String::as_str)).collect()
    }
}

impl Worktree {
    /// Whether it has this branch checked out.
    pub fn is_on(&self, name: &str) -> bool {
        matches!(&self.head, Some(Target::Symbolic(branch)) if branch == name)
    }
}

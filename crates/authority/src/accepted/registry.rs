//! The list of guarded projects.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use vetogate_sys::{Lock, System, files};

use super::{StateError, VERSION, load, store};

/// It is kept apart from the accepted copies, so that one which goes missing is noticed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registry {
    /// 0 while nothing has been stored.
    version: u32,
    /// The user chose to be guarded outside projects too.
    pub everywhere: bool,
    pub projects: Vec<Registered>,
    /// Uninstalled while they had signers. Their copies are kept, so `init` resumes under those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<Registered>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registered {
    /// Names the accepted copy. It stays the same when the project moves.
    pub id: String,
    pub root: PathBuf,
    pub folder: Option<FolderId>,
    pub repo: PlaceInRepository,
}

/// Where a project is in its repository, which finds it in every worktree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlaceInRepository {
    /// The git folder that the worktrees share.
    pub shared: PathBuf,
    /// The project's root, from the top of a worktree.
    pub within: PathBuf,
}

/// Identifies a folder even after it is renamed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderId {
    inode: u64,
    /// In nanoseconds since 1970. Without it, a reused inode would pass for the old folder.
    born: u64,
}

impl FolderId {
    pub fn of(folder: &Path) -> Option<Self> {
        let metadata = fs::metadata(folder).ok()?;
        let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(Self { inode: metadata.ino(), born: born.as_nanos() as u64 })
    }
}

impl Registry {
    fn path(system: &System) -> PathBuf {
        system.state.registry()
    }

    pub fn of(projects: Vec<Registered>) -> Self {
        Self { projects, ..Self::default() }
    }

    pub fn load(system: &System) -> Result<Self, StateError> {
        Ok(load(&Self::path(system))?.unwrap_or_default())
    }

    /// Whether the hook was set up with this state folder, and the list is gone from it.
    pub fn is_lost(&self, system: &System) -> bool {
        system.pinned && self.version == 0
    }

    /// Whether the list is gone although policies have been accepted. Any command can tell that.
    pub fn is_missing(system: &System) -> bool {
        let has_copies = files::children(&system.state.accepted()).is_ok_and(|it| !it.is_empty());
        has_copies && !Self::path(system).exists()
    }

    /// Changes the list, and the copies that it names, under a lock.
    pub fn update<T, E: From<StateError>>(
        system: &System,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let path = Self::path(system);
        let _lock = Lock::take(&path.with_extension("lock")).map_err(StateError::from)?;
        let mut registry = Self { version: VERSION, ..Self::load(system)? };
        let outcome = change(&mut registry)?;
        store(&path, &registry).map_err(StateError::from)?;
        Ok(outcome)
    }
}

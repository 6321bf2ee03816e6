//! What a confined program can reach, on any platform.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// From the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Absent,
    /// An empty folder that can be written, and is thrown away afterwards.
    Fresh,
    Read,
    Write,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::Absent => "absent",
            Self::Fresh => "fresh",
            Self::Read => "read",
            Self::Write => "write",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PathRule {
    pub access: Access,
    pub is_folder: bool,
}

/// Everything can be read and nothing written, except as the deepest rule above a path says.
#[derive(Debug, Clone, Default)]
pub struct AccessRules {
    /// Keyed by the canonical path of something that exists, so a folder sorts just before its
    /// contents.
    pub(crate) by_path: BTreeMap<PathBuf, PathRule>,
    pub offline: bool,
    /// The program starts sandboxes of its own.
    pub(crate) nests: bool,
}

impl AccessRules {
    pub fn access(&self, path: &Path) -> Access {
        let rule = path.ancestors().find_map(|folder| self.by_path.get(folder));
        rule.map_or(Access::Read, |rule| rule.access)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, Access)> {
        self.effective().map(|(path, rule)| (path, rule.access))
    }

    /// Sets the access to `path`, with links followed, if it exists. Rules for its contents stay.
    pub fn set(&mut self, path: &Path, access: Access) {
        if let Some((real, is_folder)) = existing(path) {
            self.insert(real, PathRule { access, is_folder });
        }
    }

    /// Caps the access to `path`, with links followed, and to its contents. This never grants
    /// access, so it is safe for a path that an agent could have replaced with a link.
    pub fn narrow(&mut self, path: &Path, most: Access) {
        let Some((real, is_folder)) = existing(path) else { return };
        let access = self.access(&real).min(most);
        let stays = |rule: &PathRule| access == Access::Read && rule.access < access;
        self.by_path.retain(|inner, rule| !inner.starts_with(&real) || stays(rule));
        self.insert(real, PathRule { access, is_folder });
    }

    /// Makes sure that `path` can be read and not written.
    pub fn make_read_only(&mut self, path: &Path) {
        self.narrow(path, Access::Read);
        self.set(path, Access::Read);
    }

    /// Whether the path of any rule has since been removed, as a short-lived socket may be.
    pub fn is_stale(&self) -> bool {
        self.by_path.keys().any(|path| matches!(path.try_exists(), Ok(false)))
    }

    pub(crate) fn insert(&mut self, real: PathBuf, rule: PathRule) {
        self.by_path.insert(real, rule);
    }

    /// The rules that differ from what their path would inherit.
    pub(crate) fn effective(&self) -> impl Iterator<Item = (&Path, PathRule)> {
        let rules = self.by_path.iter().map(|(path, rule)| (path.as_path(), *rule));
        rules.filter(|(path, rule)| match path.parent().map(|folder| self.access(folder)) {
            Some(Access::Fresh) => rule.access >= Access::Read,
            around => around != Some(rule.access),
        })
    }

    pub(crate) fn shows_anything_in(&self, folder: &Path) -> bool {
        let after = self.by_path.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        let mut within = after.take_while(|(path, _)| path.starts_with(folder));
        within.any(|(_, rule)| rule.access != Access::Absent)
    }

    /// Writable folders above a protected path. They must not be renamed, or the path could be made
    /// anew without its protection. Each maps to a protected path in it, preferably a folder.
    pub(crate) fn pins(&self) -> BTreeMap<&Path, &Path> {
        let effective: BTreeMap<_, _> = self.effective().collect();
        let mut protected: Vec<_> =
            effective.iter().filter(|(_, rule)| rule.access != Access::Write).collect();
        protected.sort_by_key(|(_, rule)| rule.is_folder);
        let can_be_renamed = |folder: &&Path| {
            !effective.contains_key(folder) && self.access(folder) == Access::Write
        };
        let mut pins = BTreeMap::new();
        for (&path, _) in protected {
            pins.extend(path.ancestors().filter(can_be_renamed).map(|folder| (folder, path)));
        }
        pins
    }

    /// The folders of `PATH` in which the confined program cannot plant one of its own.
    pub fn trusted_path(&self) -> impl Iterator<Item = PathBuf> {
        let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let is_safe = move |folder: &PathBuf| self.access(folder) != Access::Write;
        let absolute = path.into_iter().filter(move |it| it.is_absolute() && is_safe(it));
        absolute.filter_map(|folder| folder.canonicalize().ok()).filter(is_safe)
    }

    /// The first program of this name in those folders.
    pub fn trusted_program(&self, name: &str) -> Option<PathBuf> {
        self.trusted_path().map(|folder| folder.join(name)).find(|program| program.is_file())
    }
}

fn existing(path: &Path) -> Option<(PathBuf, bool)> {
    let is_folder = fs::metadata(path).ok()?.is_dir();
    Some((path.canonicalize().ok()?, is_folder))
}

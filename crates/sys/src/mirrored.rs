//! Files that are stored twice, because losing one would let something through.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::FileError;
use crate::files::{self, if_present};

/// A file or folder, and its twin below `mirror/`. Writers must take turns under a lock.
#[derive(Debug, Clone)]
pub struct Mirrored([PathBuf; 2]);

/// The copies of a file that could be read. None at all means that it was never written.
#[derive(Debug)]
pub struct Copies<T> {
    pub values: Vec<T>,
}

impl<T: PartialEq> Copies<T> {
    /// Whether a copy is missing, damaged or behind the other.
    pub fn need_repair(&self) -> bool {
        match self.values.as_slice() {
            [] => false,
            [one, other] => one != other,
            _ => true,
        }
    }
}

impl Mirrored {
    pub(crate) fn new(paths: [PathBuf; 2]) -> Self {
        Self(paths)
    }

    /// The first copy, which is the one to name in a message.
    pub fn path(&self) -> &Path {
        &self.0[0]
    }

    #[must_use]
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self(self.0.each_ref().map(|path| path.join(&name)))
    }

    /// Whatever is at either path counts, and so does a path that cannot be looked at.
    pub fn exists(&self) -> bool {
        self.0.iter().any(|path| !matches!(if_present(fs::symlink_metadata(path)), Ok(None)))
    }

    /// Makes it exist, without needing any space on the disk.
    pub fn touch(&self) {
        for path in &self.0 {
            // Whoever needs to know looks with `exists`.
            let _ = files::open_private(path, File::options().append(true));
        }
    }

    /// Fails if something is there and no copy can be read, or if one is of a later format.
    pub fn load<T: DeserializeOwned>(&self) -> Result<Copies<T>, FileError> {
        let (mut values, mut damage) = (Vec::new(), None);
        for path in &self.0 {
            match files::load_json(path) {
                Ok(value) => values.extend(value),
                Err(error) if error.is_later_format() => return Err(error),
                Err(error) => damage = damage.or(Some(error)),
            }
        }
        damage.filter(|_| values.is_empty()).map_or(Ok(Copies { values }), Err)
    }

    /// Both copies are on the disk when this returns.
    pub fn store(&self, value: &impl Serialize) -> Result<(), FileError> {
        self.0.iter().try_for_each(|path| files::store_json(path, value))
    }

    pub fn remove(&self) -> Result<(), FileError> {
        self.0.iter().rev().try_for_each(|path| files::remove(path))
    }

    /// What is in either folder, less the leftovers of interrupted writes.
    pub fn children(&self) -> Result<Vec<Self>, FileError> {
        let mut names = BTreeSet::new();
        for folder in &self.0 {
            let whole = files::children(folder)?.into_iter().filter(|it| !files::is_draft(it));
            names.extend(whole.filter_map(|path| Some(path.file_name()?.to_owned())));
        }
        Ok(names.iter().map(|name| self.join(name)).collect())
    }
}

//! Files that are stored twice, because losing one would let something through.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::{self, if_present};
use crate::{FileError, Lock};

/// A file or folder in the state folder, and its twin below `mirror/`.
#[derive(Debug, Clone)]
pub struct Mirrored {
    copies: [PathBuf; 2],
    /// Held while both copies are written, so that a repair cannot undo a change.
    lock: PathBuf,
}

/// A value whose two copies may disagree, after a crash or damage.
pub trait Merge: Serialize + DeserializeOwned + PartialEq {
    /// The value that lets through no more than either.
    fn merge(self, other: Self) -> Self;
}

impl Mirrored {
    pub(crate) fn new(state: &Path, name: &str) -> Self {
        let mirror = state.join("mirror");
        Self { copies: [state.join(name), mirror.join(name)], lock: mirror.join("lock") }
    }

    /// The first copy, which is the one to name in a message.
    pub fn path(&self) -> &Path {
        &self.copies[0]
    }

    pub fn paths(&self) -> &[PathBuf; 2] {
        &self.copies
    }

    #[must_use]
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { copies: self.copies.each_ref().map(|it| it.join(&name)), lock: self.lock.clone() }
    }

    /// Whatever is at either path counts, and so does a path that cannot be looked at.
    pub fn exists(&self) -> bool {
        self.copies.iter().any(|path| !matches!(if_present(fs::symlink_metadata(path)), Ok(None)))
    }

    /// Makes it exist, without a lock and without needing any space on the disk.
    pub fn touch(&self) {
        for path in &self.copies {
            // Whoever needs to know looks with `exists`.
            let _ = files::open_private(path, File::options().append(true));
        }
    }

    /// Reads both copies, and repairs one that is missing, damaged or behind the other. Fails if
    /// something is there and neither can be read, or if one is of a later format.
    pub fn load<T: Merge>(&self) -> Result<Option<T>, FileError> {
        let (value, is_sound) = self.read()?;
        if !is_sound {
            // The value holds without the repair, and the next reader tries again.
            let _ = self.repair::<T>();
        }
        Ok(value)
    }

    /// Whether both copies are there and agree, or neither is there.
    pub fn is_sound<T: Merge>(&self) -> bool {
        self.read::<T>().is_ok_and(|(_, is_sound)| is_sound)
    }

    fn read<T: Merge>(&self) -> Result<(Option<T>, bool), FileError> {
        match self.copies.each_ref().map(|path| files::load_json::<T>(path)) {
            [Err(error), _] | [_, Err(error)] if error.is_later_format() => Err(error),
            [Ok(None), Ok(None)] => Ok((None, true)),
            [Ok(Some(one)), Ok(Some(other))] if one == other => Ok((Some(one), true)),
            [Ok(Some(one)), Ok(Some(other))] => Ok((Some(one.merge(other)), false)),
            [Ok(Some(only)), _] | [_, Ok(Some(only))] => Ok((Some(only), false)),
            [Err(error), _] | [_, Err(error)] => Err(error),
        }
    }

    fn repair<T: Merge>(&self) -> Result<(), FileError> {
        let _lock = Lock::take_within(&self.lock, Duration::ZERO)?;
        match self.read::<T>()? {
            (Some(value), false) => self.write(&value),
            _ => Ok(()),
        }
    }

    /// Both copies are on the disk when this returns.
    pub fn store(&self, value: &impl Merge) -> Result<(), FileError> {
        let _lock = Lock::take(&self.lock)?;
        self.write(value)
    }

    fn write(&self, value: &impl Merge) -> Result<(), FileError> {
        self.copies.iter().try_for_each(|path| files::store_json(path, value))
    }

    pub fn remove(&self) -> Result<(), FileError> {
        let _lock = Lock::take(&self.lock)?;
        self.copies.iter().try_for_each(|path| files::remove(path))
    }

    /// What is in either folder, less the leftovers of interrupted writes.
    pub fn children(&self) -> Result<Vec<Self>, FileError> {
        let mut names = BTreeSet::new();
        for folder in &self.copies {
            let whole = files::children(folder)?.into_iter().filter(|it| !files::is_draft(it));
            names.extend(whole.filter_map(|path| Some(path.file_name()?.to_owned())));
        }
        Ok(names.iter().map(|name| self.join(name)).collect())
    }
}

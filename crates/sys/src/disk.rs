//! One look at the disk, for the length of one call. Each path is looked at once.

use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::{Checkout, Memo, System, files, upwards};

pub struct Disk<'a> {
    pub system: &'a System,
    types: Memo<Result<FileType, ErrorKind>>,
    checkouts: Memo<Option<Rc<Checkout>>>,
    resolved: Memo<PathBuf>,
}

impl<'a> Disk<'a> {
    pub fn new(system: &'a System) -> Self {
        let (types, checkouts, resolved) = Default::default();
        Self { system, types, checkouts, resolved }
    }

    /// What is at `path`, without following a link there.
    pub fn file_type(&self, path: &Path) -> Result<FileType, ErrorKind> {
        let look = || fs::symlink_metadata(path).map(|it| it.file_type()).map_err(|it| it.kind());
        self.types.get(path, look)
    }

    /// The path with links followed, as far as it exists.
    pub fn resolved(&self, path: &Path) -> PathBuf {
        self.resolved.get(path, || files::resolved(path))
    }

    /// The work tree whose top is `root`.
    pub fn checkout_at(&self, root: &Path) -> Option<Rc<Checkout>> {
        self.checkouts.get(root, || Checkout::at(root).map(Rc::new))
    }

    /// The work tree that holds `path`.
    pub fn checkout_of(&self, path: &Path) -> Option<Rc<Checkout>> {
        // A link to a work tree is not that work tree.
        let is_link = self.file_type(path).is_ok_and(|it| it.is_symlink());
        let mut folders = upwards(path, &self.system.home).skip(is_link.into());
        folders.find_map(|folder| self.checkout_at(folder))
    }
}

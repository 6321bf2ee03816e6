//! One look at the disk, for the length of one call. Each path is looked at once.

use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::{Checkout, Memo, System, files, upwards};

/// How far up a path a missing folder is looked for.
const NEAR_FOLDERS: usize = 16;

pub struct Disk<'a> {
    pub system: &'a System,
    types: Memo<Result<FileType, ErrorKind>>,
    checkouts: Memo<Option<Rc<Checkout>>>,
    /// For a folder, the work tree that holds it.
    holders: Memo<Option<Rc<Checkout>>>,
    resolved: Memo<PathBuf>,
}

impl<'a> Disk<'a> {
    pub fn new(system: &'a System) -> Self {
        let (types, checkouts, holders, resolved) = Default::default();
        Self { system, types, checkouts, holders, resolved }
    }

    /// What is at `path`, without following a link there.
    pub fn file_type(&self, path: &Path) -> Result<FileType, ErrorKind> {
        let look = || fs::symlink_metadata(path).map(|it| it.file_type()).map_err(|it| it.kind());
        // Nothing is below a missing folder, which spares a copy a lookup for each of its files.
        match path.ancestors().take(NEAR_FOLDERS).find_map(|near| self.types.known(near)) {
            Some(Err(ErrorKind::NotFound)) => Err(ErrorKind::NotFound),
            _ => self.types.get(path, look),
        }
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
        let holder = |folder| {
            let mut folders = upwards(folder, &self.system.home);
            self.holders.get(folder, || folders.find_map(|folder| self.checkout_at(folder)))
        };
        // Only a folder can be a work tree itself, and a link to one is not that work tree.
        match self.file_type(path).is_ok_and(|it| it.is_dir()) {
            true => holder(path),
            false => holder(upwards(path, &self.system.home).nth(1)?),
        }
    }
}

//! The shortcuts, with what one call has read for them.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::Change;
use vetogate_sys::{Checkout, Memo, files, hex};

use super::added::{Added, added_by};
use super::head::{Head, Stored, mode_of};
use super::refs;
use super::staged::staged;
use crate::disk::index::{self, Indexed};

#[derive(Default)]
pub struct Shortcuts {
    heads: Memo<Option<Rc<Head>>>,
    index_files: Memo<Option<Rc<Vec<u8>>>>,
    indexes: Memo<Option<Rc<[Indexed]>>>,
    staged: Memo<Option<Rc<[Change]>>>,
}

impl Shortcuts {
    fn head(&self, checkout: &Checkout) -> Option<Rc<Head>> {
        self.heads.get(&checkout.root, || Head::of(checkout).map(Rc::new))
    }

    pub(super) fn index_file(&self, checkout: &Checkout) -> Option<Rc<Vec<u8>>> {
        let read = || files::read(&checkout.index_file(), index::MAX_BYTES).ok().map(Rc::new);
        self.index_files.get(&checkout.root, read)
    }

    fn index(&self, checkout: &Checkout) -> Option<Rc<[Indexed]>> {
        let parse = || index::entries(&self.index_file(checkout)?).map(Rc::from);
        self.indexes.get(&checkout.root, parse)
    }

    /// Every file in the index, unless they are too many to be worth going through.
    pub fn indexed(&self, checkout: &Checkout) -> Option<Vec<PathBuf>> {
        let index = (!index::is_large(checkout)).then(|| self.index(checkout))??;
        Some(index.iter().map(|(name, _)| checkout.root.join(name)).collect())
    }

    pub fn staged(&self, checkout: &Checkout) -> Option<Rc<[Change]>> {
        self.staged.get(&checkout.root, || {
            let staged = staged(&*self.head(checkout)?, &self.index_file(checkout)?)?;
            let change = |(name, state)| Change { path: checkout.root.join(name), state };
            Some(staged.into_iter().map(change).collect())
        })
    }

    /// The files that a branch or a tag has and the last commit lacks.
    pub fn added_by(&self, checkout: &Checkout, name: &str) -> Option<Vec<Added>> {
        added_by(&*self.head(checkout)?, &refs::named(checkout, name)?)
    }

    /// The blob that the index holds for a file.
    pub fn indexed_blob(&self, checkout: &Checkout, path: &Path) -> Option<String> {
        let (index, name) = (self.index(checkout)?, path.strip_prefix(&checkout.root).ok()?);
        let place = index.binary_search_by(|(other, _)| other.as_os_str().cmp(name.as_os_str()));
        Some(hex(index.get(place.ok()?)?.1))
    }

    /// What the last commit holds at a path, but for a folder. `Some(None)` if it holds nothing.
    pub fn committed(&self, checkout: &Checkout, path: &Path) -> Option<Option<Stored>> {
        let found = self.head(checkout)?.find(path.strip_prefix(&checkout.root).ok()?)?;
        Some(found.filter(|it| !it.is_folder()))
    }

    pub fn contents(&self, checkout: &Checkout, stored: Stored) -> Option<Vec<u8>> {
        self.head(checkout)?.objects.read(&stored.id)
    }

    /// Whether a regular file is the same in the last commit, in the index and on the disk.
    pub fn is_clean(
        &self,
        checkout: &Checkout,
        path: &Path,
        blob_on_disk: impl FnOnce() -> Option<String>,
    ) -> bool {
        let Some(Some(Stored { mode, id })) = self.committed(checkout, path) else { return false };
        fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && mode_of(&file) == Some(mode))
            && blob_on_disk() == Some(hex(id))
            && self.staged(checkout).is_some_and(|all| all.iter().all(|it| it.path != path))
    }
}

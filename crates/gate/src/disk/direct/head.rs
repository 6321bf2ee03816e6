//! The files of the last commit.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::rc::Rc;

use vetogate_sys::Checkout;

use super::objects::Objects;
use super::{Id, refs};
use crate::disk::index::SUBMODULE_MODE;

/// With more changed folders than this, git is as quick.
pub const MAX_FOLDERS: usize = 500;

const FOLDER_MODE: u32 = 0o40000;

/// A file, link, submodule or folder in a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stored {
    pub mode: u32,
    pub id: Id,
}

impl Stored {
    pub fn is_folder(&self) -> bool {
        self.mode == FOLDER_MODE
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE_MODE
    }

    pub fn is_file_or_link(&self) -> bool {
        !self.is_folder() && !self.is_submodule()
    }
}

/// The mode under which git would store a file or a link.
pub fn mode_of(file: &Metadata) -> Option<u32> {
    match file.mode() & 0o100 {
        _ if file.is_symlink() => Some(0o120_000),
        _ if !file.is_file() => None,
        0 => Some(0o100_644),
        _ => Some(0o100_755),
    }
}

type Tree = BTreeMap<Vec<u8>, Stored>;

pub struct Head {
    pub objects: Objects,
    pub(super) top: Id,
    trees: RefCell<BTreeMap<Id, Rc<Tree>>>,
}

impl Head {
    pub fn of(checkout: &Checkout) -> Option<Self> {
        let objects = Objects::new(checkout.shared_folder.join("objects"));
        let top = objects.tree_of(&refs::head(checkout)?)?;
        Some(Self { objects, top, trees: RefCell::default() })
    }

    /// What the commit holds at a path from the top. `Some(None)` if it holds nothing there.
    pub fn find(&self, name: &Path) -> Option<Option<Stored>> {
        let mut found = Some(Stored { mode: FOLDER_MODE, id: self.top });
        for part in name {
            let Some(folder) = found.filter(Stored::is_folder) else { return Some(None) };
            found = self.tree(&folder.id)?.get(part.as_bytes()).copied();
        }
        Some(found)
    }

    /// Each entry is a mode in octal, a space, a name, a zero byte and an id.
    pub(super) fn tree(&self, id: &Id) -> Option<Rc<Tree>> {
        if let Some(tree) = self.trees.borrow().get(id) {
            return Some(tree.clone());
        }
        let (object, mut tree) = (self.objects.read(id)?, Tree::new());
        let mut rest = &object[..];
        while !rest.is_empty() {
            let mode = str::from_utf8(rest.split_off(..memchr::memchr(b' ', rest)?)?).ok()?;
            let name = rest.split_off(..memchr::memchr(0, rest)?)?.get(1..)?;
            let id = rest.split_off(..21)?.get(1..)?.try_into().ok()?;
            tree.insert(name.to_owned(), Stored { mode: u32::from_str_radix(mode, 8).ok()?, id });
        }
        Some(self.trees.borrow_mut().entry(*id).or_insert(tree.into()).clone())
    }
}

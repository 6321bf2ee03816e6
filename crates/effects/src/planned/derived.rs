//! The files that printed and written texts were made from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Base {
    /// Most of a file as it was before the call.
    File(Rc<Path>),
    /// A file as a revision has it.
    Stored { root: PathBuf, path: PathBuf, revision: String },
}

#[derive(Default)]
pub(crate) struct Derived {
    /// What commands have printed, in order.
    pub printed: Vec<Base>,
    pub by_file: BTreeMap<PathBuf, BTreeSet<Base>>,
}

impl Derived {
    /// The file gets another text.
    pub fn forget(&mut self, file: &Path) {
        self.by_file.remove(file);
    }
}

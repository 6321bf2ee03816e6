//! The files that printed and written texts were made from.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A text that is made from more is followed only to this many.
pub(crate) const MAX_BASES: usize = 8;
/// Past this many files, a text no longer counts as made from another file.
const MAX_FILES: usize = 5_000;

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
    by_file: BTreeMap<OsString, Vec<Base>>,
}

impl Derived {
    pub fn bases_of(&self, file: &Path) -> Option<&[Base]> {
        self.by_file.get(file.as_os_str()).map(Vec::as_slice)
    }

    pub fn add(&mut self, file: &Path, base: Base) {
        // To leave out a file as a base only makes an edit look like an overwrite.
        if matches!(base, Base::File(_)) && self.by_file.len() >= MAX_FILES {
            return;
        }
        let known = self.by_file.entry(file.into()).or_insert_with(|| Vec::with_capacity(1));
        if known.len() < MAX_BASES && !known.contains(&base) {
            known.push(base);
        }
    }

    /// The file gets another text.
    pub fn forget(&mut self, file: &Path) {
        self.by_file.remove(file.as_os_str());
    }
}

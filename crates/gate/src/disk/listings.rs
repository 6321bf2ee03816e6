//! The folders that a call has listed, which spare it a system call for each file in them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;

use vetogate_effects::Entry;

/// About 15 MB.
const MAX_ENTRIES: usize = 200_000;

#[derive(Default)]
pub struct Listings {
    by_folder: RefCell<BTreeMap<String, Vec<(String, Entry)>>>,
    entries: Cell<usize>,
}

impl Listings {
    /// `entries` are sorted by name.
    pub fn note(&self, folder: &Path, entries: &[(String, Entry)]) {
        self.entries.update(|count| count + 4 + entries.len());
        // Containers mount devices over empty files, which a listing does not show.
        let is_kept = self.entries.get() <= MAX_ENTRIES && !folder.starts_with("/dev");
        if let Some(folder) = folder.to_str().filter(|_| is_kept) {
            self.by_folder.borrow_mut().insert(folder.to_owned(), entries.to_owned());
        }
    }

    /// `None` does not say that nothing is there: a disk may find a file under another spelling.
    pub fn entry(&self, path: &Path) -> Option<Entry> {
        let by_folder = self.by_folder.borrow();
        let (folder, name) = path.to_str().filter(|_| !by_folder.is_empty())?.rsplit_once('/')?;
        let entries = by_folder.get(folder)?;
        let place = entries.binary_search_by(|(other, _)| other.as_str().cmp(name)).ok()?;
        entries.get(place).map(|&(_, entry)| entry)
    }
}

//! What the index holds that the last commit does not.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use vetogate_effects::{FileState, MAX_PATH_BYTES};

use super::Id;
use super::head::{Head, MAX_FOLDERS, Stored};
use crate::disk::index;

/// The files that are staged, removed or in conflict, by their names from the top. What is not
/// staged is not looked at.
///
/// Git notes in the index which tree each untouched folder makes. Where that is the commit's
/// tree, nothing below is staged.
pub fn staged(head: &Head, index: &[u8]) -> Option<BTreeMap<OsString, FileState>> {
    let noted = noted_trees(index::cached_trees(index)?)?;
    let (mut untouched, mut committed) = (BTreeSet::new(), BTreeMap::new());
    let (mut folders, mut count) = (vec![(Vec::new(), head.top)], 0);
    while let Some((folder, id)) = folders.pop() {
        if noted.get(&folder) == Some(&id) {
            untouched.insert(folder);
            continue;
        }
        count += 1;
        for (name, stored) in head.tree(&id).filter(|_| count <= MAX_FOLDERS)?.iter() {
            match stored.is_folder() {
                true => folders.push(([&folder[..], name, b"/"].concat(), stored.id)),
                false => drop(committed.insert([&folder[..], name].concat(), *stored)),
            }
        }
    }
    let mut staged = BTreeMap::new();
    if untouched.contains(&Vec::new()) {
        return Some(staged);
    }
    let (mut untouched, mut is_sparse) = (untouched.iter().peekable(), false);
    index::each(index, |entry| {
        // Both lists are sorted, so the folders that lie behind are done with.
        let name = entry.name.as_bytes();
        while untouched.next_if(|folder| &folder[..] < name && !name.starts_with(folder)).is_some()
        {
        }
        if untouched.peek().is_none_or(|folder| !name.starts_with(folder)) {
            let own = Stored { mode: entry.mode, id: entry.blob };
            is_sparse |= own.is_folder();
            let state = match committed.remove(name) {
                _ if entry.is_conflicted => FileState::Conflicted,
                Some(stored) if stored == own => return,
                _ => FileState::Tracked { staged: true, unstaged: false },
            };
            staged.insert(entry.name.to_owned(), state);
        }
    })?;
    staged.extend(committed.into_keys().map(|it| (OsString::from_vec(it), FileState::Deleted)));
    (!is_sparse).then_some(staged)
}

/// By each folder's path with a slash at its end. The folders come depth first, each as a name, a
/// zero byte, `ENTRIES FOLDERS`, a line break, and an id unless `ENTRIES` is -1.
fn noted_trees(mut extension: &[u8]) -> Option<BTreeMap<Vec<u8>, Id>> {
    let (mut noted, mut path) = (BTreeMap::new(), Vec::new());
    // For each open folder, the length of its path and how many of its folders are to come.
    let mut open: Vec<(usize, usize)> = Vec::new();
    while !extension.is_empty() {
        let name = extension.split_off(..memchr::memchr(0, extension)?)?;
        let counts = extension.split_off(..=memchr::memchr(b'\n', extension)?)?.get(1..)?;
        let (entries, folders) = str::from_utf8(counts).ok()?.trim_end().split_once(' ')?;
        while open.pop_if(|(_, left)| *left == 0).is_some() {}
        if let Some((length, left)) = open.last_mut() {
            *left -= 1;
            path.truncate(*length);
            path.extend(name.iter().chain(b"/"));
        }
        (path.len() <= MAX_PATH_BYTES).then_some(())?;
        open.push((path.len(), folders.parse().ok()?));
        if entries != "-1" {
            noted.insert(path.clone(), extension.split_off(..20)?.try_into().ok()?);
        }
    }
    Some(noted)
}

//! The files that another commit has and the last one lacks.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use vetogate_sys::hex;

use super::Id;
use super::head::{Head, MAX_FOLDERS};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Added {
    /// From the top.
    pub name: PathBuf,
    pub blob: String,
    pub is_submodule: bool,
}

pub fn added_by(head: &Head, commit: &Id) -> Option<Vec<Added>> {
    let (mut added, mut count) = (Vec::new(), 0);
    let mut folders = vec![(PathBuf::new(), head.objects.tree_of(commit)?, Some(head.top))];
    while let Some((folder, theirs, ours)) = folders.pop() {
        count += 1;
        let ours = match ours {
            Some(id) if id == theirs => continue,
            Some(id) => head.tree(&id)?,
            None => Default::default(),
        };
        for (name, &stored) in head.tree(&theirs).filter(|_| count <= MAX_FOLDERS)?.iter() {
            let own = ours.get(name).filter(|it| it.is_folder() == stored.is_folder());
            let path = || folder.join(OsStr::from_bytes(name));
            match own {
                Some(own) if *own == stored => {}
                _ if stored.is_folder() => folders.push((path(), stored.id, own.map(|it| it.id))),
                Some(_) => {}
                None => added.push(Added {
                    name: path(),
                    blob: hex(stored.id),
                    is_submodule: stored.is_submodule(),
                }),
            }
        }
    }
    Some(added)
}

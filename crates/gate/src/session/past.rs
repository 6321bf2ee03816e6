//! What the project held earlier, by its snapshots.
//!
//! Saving by renaming gives a file a new birth time, so that time alone cannot show who made it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_snapshots::{Reason, Snapshot, Store};
use vetogate_sys::{Memo, System};

use super::lines::Moment;
use crate::disk::on_disk;

/// What the last snapshot before some moment has at a path.
pub enum Held {
    NoSnapshot,
    Nothing,
    /// A file that had last changed at this moment.
    File(Moment),
    Unreadable,
}

pub trait Past {
    fn before(&self, path: &Path, moment: Moment) -> Held;
}

/// The snapshots of the whole project, oldest first. `None` if they cannot be read.
type Timeline = Option<Rc<[Snapshot]>>;
type Names = Rc<BTreeMap<OsString, vetogate_snapshots::Moment>>;

/// A folder that is removed may hold thousands of files, so what is read is kept for the call.
#[derive(Default)]
pub struct PastCache {
    /// By the project's folder.
    timelines: RefCell<Vec<(PathBuf, Timeline)>>,
    names: Memo<Option<Names>>,
}

pub struct Snapshots<'a>(pub &'a System, pub &'a PastCache);

impl Past for Snapshots<'_> {
    fn before(&self, path: &Path, at: Moment) -> Held {
        let path = &*on_disk(path);
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return Held::Nothing;
        };
        let (root, Some(timeline)) = self.timeline(folder) else { return Held::Unreadable };
        let Some(snapshot) = timeline.iter().rfind(|it| it.made.as_nanosecond() <= at.into())
        else {
            return Held::NoSnapshot;
        };
        self.names(snapshot, &root, folder).map_or(Held::Unreadable, |names| {
            let changed = names.get(name).map(|&it| it.try_into().unwrap_or(0));
            changed.map_or(Held::Nothing, Held::File)
        })
    }
}

impl Snapshots<'_> {
    fn timeline(&self, folder: &Path) -> (PathBuf, Timeline) {
        let mut known = self.1.timelines.borrow_mut();
        if let Some(found) = known.iter().find(|(root, _)| folder.starts_with(root)) {
            return found.clone();
        }
        let store = Store::at(self.0, folder);
        let is_whole = |it: &Snapshot| !it.reason().is_call() && it.reason() != Reason::Revert;
        let timeline = store.snapshots().ok().map(|all| all.into_iter().filter(is_whole).collect());
        let root = store.worktree.filter(|root| folder.starts_with(root));
        let found = (root.unwrap_or_else(|| folder.to_owned()), timeline);
        known.push(found.clone());
        found
    }

    fn names(&self, snapshot: &Snapshot, root: &Path, folder: &Path) -> Option<Names> {
        let mut key = OsString::from(snapshot.number.to_string());
        key.push(folder);
        self.1.names.get(key, || {
            // The store is not opened for each folder of a new tree.
            if let Some((above, name)) = folder.parent().zip(folder.file_name())
                && folder != root
                && !self.names(snapshot, root, above)?.contains_key(name)
            {
                return Some(Names::default());
            }
            Store::at(self.0, root).names_in(snapshot, folder).ok().map(Rc::new)
        })
    }
}

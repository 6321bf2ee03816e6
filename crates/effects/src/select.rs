//! Expands a selection to paths, taking the call's earlier changes into account.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::budget::text_bytes;
use crate::word::{self, UNKNOWN};
use crate::{Dismiss, Entry, FileState, MAX_WALK_ENTRIES, Selection};

const OWN_PROGRAMS: [&str; 2] = ["vetogate", "vetogate-hook"];

impl Analysis<'_> {
    /// Where the inherited `PATH` has a program of this name.
    pub fn installed(&self, name: &str) -> Option<PathBuf> {
        let folders = self.facts.variable("PATH")?;
        let mut paths = folders.split(':').map(|folder| Path::new(folder).join(name));
        paths.find(|path| path.is_absolute() && self.facts.entry(path).is_some())
    }

    /// Walks a selection. For a tree as large as the home, the root stands for all in it.
    pub fn select(&mut self, files: &Selection, enter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut paths: Vec<_> =
            self.select_entries(files, enter).into_iter().map(|(path, _)| path).collect();
        self.keep_subset(files, &mut paths);
        paths
    }

    /// The same without git's subsets, each path with what the disk has there.
    pub fn select_entries(
        &mut self,
        files: &Selection,
        enter: impl Fn(&Path) -> bool,
    ) -> Vec<(PathBuf, Option<Entry>)> {
        let is_vast = self.facts.home().starts_with(&files.root) && files.max_depth.is_none();
        if is_vast || !self.may_be(&files.root, Some(Entry::Folder)) {
            // A search by name may be aimed at Vetogate itself.
            let own = OWN_PROGRAMS
                .iter()
                .filter(|name| !files.names.is_empty() && files.takes_name(name));
            let own = own.filter_map(|name| self.installed(name));
            let own =
                own.filter(|path| path.starts_with(&files.root) && files.takes(path, Entry::File));
            let any = files.root.join(format!("{UNKNOWN}{}", word::FRAGMENT));
            return own.map(|path| (path, Some(Entry::File))).chain([(any, None)]).collect();
        }
        let repository = self.facts.repository(&files.root).filter(|_| files.skips_ignored);
        let changes = repository.and_then(|it| {
            self.facts.changes(&it.root).or_dismiss("no file then counts as ignored")
        });
        let ignored = changes.iter().flat_map(|changes| changes.iter());
        let ignored: BTreeSet<&Path> =
            ignored.filter(|it| it.state == FileState::Ignored).map(|it| &*it.path).collect();
        let (mut paths, mut bytes, room) = (Vec::new(), 0, self.room());
        let walked = files.walk(
            self.facts,
            |folder| enter(folder) && !ignored.contains(folder),
            |path, entry| {
                if !ignored.contains(&*path) {
                    bytes += text_bytes(path.as_os_str().len());
                    paths.extend((bytes < room).then_some((path, Some(entry))));
                }
            },
        );
        self.has_room(bytes);
        paths.extend(self.planned_in(files));
        if walked.is_err() {
            self.give_up(format!("reaches more than {MAX_WALK_ENTRIES} files"));
        }
        if self.spend(paths.len()) { paths } else { Vec::new() }
    }
}

//! Copying, moving and linking.

use std::path::Path;

use crate::analysis::Analysis;
use crate::paths::{LastLink, is_stream};
use crate::planned::Planned;
use crate::{Content, Entry, Reach, Selection, Source, word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Transfer {
    Copy,
    Move,
    Link,
}

/// Folders whose files are too many to follow one by one, and that no rule speaks of.
const BULK_FOLDERS: [&str; 4] = ["node_modules", "target", ".venv", "objects"];

impl Analysis<'_> {
    /// Does what `cp`, `mv` and `ln` do: a destination that is a folder takes the sources in.
    pub fn transfer(&mut self, kind: Transfer, cwd: &str, sources: &[String], destination: &str) {
        let into_folder =
            sources.len() > 1 || destination.ends_with('/') || self.is_folder(cwd, destination);
        if !sources.is_empty() && self.globbed.contains(destination) && self.planned.count() > 0 {
            self.unreadable(
                "takes its destination from a pattern, after changing what that matches",
            );
        }
        for source in sources {
            let is_selection = self.selection(source).is_some();
            for (from, reach) in self.targets(cwd, source, LastLink::Kept) {
                let source = if is_selection { from.path.to_string_lossy() } else { source.into() };
                let to = match into_folder {
                    true => format!("{destination}/{}", word::base_name(&source)),
                    false => destination.to_owned(),
                };
                match kind {
                    Transfer::Copy => self.copy(cwd, &source, &to),
                    Transfer::Link => self.link(cwd, &source, &to),
                    Transfer::Move => {
                        self.place(&from.path, cwd, &to, LastLink::Kept);
                        let saved = self.planned.is_saved(&from.path);
                        self.delete_target(from, Reach { saved, placed: saved, ..reach });
                    }
                }
            }
        }
    }

    /// Copies a file, or the contents of a folder, to exactly this path.
    pub fn copy(&mut self, cwd: &str, source: &str, destination: &str) {
        self.read(cwd, source);
        self.place(&self.path(cwd, source), cwd, destination, LastLink::Followed);
    }

    fn place(&mut self, from: &Path, cwd: &str, destination: &str, last_link: LastLink) {
        for (to, reach) in self.targets(cwd, destination, last_link) {
            let path = to.path.clone();
            let is_tested = self.survey.as_ref().is_some_and(|it| it.tested.contains(&path));
            let reach = Reach { placed: true, saved: reach.saved || is_tested, ..reach };
            if self.entry(from) == Some(Entry::Folder) {
                self.write_leaving(to, Content::Touched, reach, Some(Planned::Folder));
                self.place_files(from, &path);
            } else {
                self.write_stream_to(to, &self.contents(from), false, reach);
                if let Some(target) = self.link_target(from) {
                    self.plan(&path, Planned::Link(target));
                }
            }
            if !is_stream(&path) {
                self.planned.mark_saved(from);
            }
        }
    }

    fn place_files(&mut self, from: &Path, to: &Path) {
        let is_bulk = |folder: &Path| BULK_FOLDERS.iter().any(|name| folder.ends_with(name));
        if is_bulk(from) {
            return;
        }
        if to.starts_with(from) {
            // A copy into itself also copies some of the copy.
            self.write("/", &format!("{}/{}", to.display(), word::FRAGMENT), Content::Touched);
        }
        for file in self.select(&Selection::below(from), |folder| !is_bulk(folder)) {
            let copy = to.join(file.strip_prefix(from).unwrap_or(&file));
            for (target, reach) in self.targets("/", &copy.to_string_lossy(), LastLink::Kept) {
                let reach = Reach { named: false, placed: true, ..reach };
                self.write_stream_to(target, &self.contents(&file), false, reach);
            }
        }
    }

    /// Makes a symbolic link.
    pub fn link(&mut self, cwd: &str, source: &str, destination: &str) {
        for (target, reach) in self.targets(cwd, destination, LastLink::Kept) {
            let path = target.path.clone();
            let file = path.parent().map(|folder| self.path(&folder.to_string_lossy(), source));
            self.fed_by(file.map(Source::File), |it| {
                it.write_target(target, Content::Whole(None), reach);
            });
            self.plan(&path, Planned::Link(source.into()));
        }
    }
}

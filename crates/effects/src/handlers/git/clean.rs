//! `git clean`, which removes what git does not track.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use vetogate_text::gitignore::{self, Pattern};

use super::command::GitCommand;
use crate::{Change, Entry, FileState, Inquiry};

impl GitCommand<'_, '_> {
    pub(super) fn clean(&mut self) {
        if self.is_dry_run() || !(self.args.has("--force --interactive") || self.needs_no_force()) {
            return;
        }
        let Some(repository) = self.repository_at_risk() else { return };
        let (folder, operands) = (self.folder(), self.operands());
        let paths = self.pathspec(&repository, &operands, &folder);
        let changes = self.analysis.changes_by_now(&repository.root).unwrap_or_default();
        let mut folders = Folders::new(self.analysis.facts, &changes);
        let takes_folders = self.args.has("-d") || !operands.is_empty();
        let mut lost = Vec::new();
        for Change { path, state } in &changes {
            if !self.cleans(&repository.root, path, *state) {
                continue;
            }
            if !paths.matches(path) {
                // An ignored folder is one entry, of which a pathspec may name a part.
                lost.extend(
                    paths.paths().filter(|it| it.starts_with(path) && *it != path).cloned(),
                );
                continue;
            }
            let parent = path.parent().unwrap_or(path);
            let is_reached = takes_folders
                || (self.analysis.facts.entry(path) != Some(Entry::Folder)
                    && (parent == repository.root
                        || self.args.has("-X")
                        || folders.is_tracked(parent)));
            if is_reached && !self.spares_repository(path) {
                lost.push(path.clone());
            }
        }
        for Change { path, state } in self.analysis.new_copies(&repository.root, &changes) {
            let is_reached = takes_folders || path.parent() == Some(&repository.root);
            if is_reached && paths.matches(&path) && self.cleans(&repository.root, &path, state) {
                self.analysis.destroy_copies(&path);
            }
        }
        self.discard_paths(lost);
        self.edit_named(&paths);
    }

    fn needs_no_force(&mut self) -> bool {
        self.setting("clean.requireForce").is_some_and(|it| super::settings::is_false(&it))
    }

    fn cleans(&self, root: &Path, path: &Path, state: FileState) -> bool {
        let by_option = self.excludes(root, path);
        let is_ignored = by_option.unwrap_or(state == FileState::Ignored && !self.args.has("-x"));
        matches!(state, FileState::Untracked | FileState::Ignored)
            && is_ignored == self.args.has("-X")
    }

    /// What the patterns of `-e`, which are more lines of `.gitignore`, say of the path.
    fn excludes(&self, root: &Path, path: &Path) -> Option<bool> {
        // For git a brace is an ordinary character.
        let lines = Vec::from_iter(self.args.values("--exclude").map(|it| it.replace('{', "\\{")));
        if lines.is_empty() {
            return None;
        }
        let patterns = lines.iter().map(|line| Pattern::new(line));
        let inside = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let is_folder = self.analysis.facts.entry(path) == Some(Entry::Folder);
        gitignore::nearest_match(patterns.clone(), &inside, is_folder)
            .map(|_| gitignore::includes(patterns, &inside, is_folder))
    }

    /// A repository inside the tree goes only with a second `-f`.
    fn spares_repository(&self, path: &Path) -> bool {
        self.args.count("--force") < 2 && self.analysis.facts.entry(&path.join(".git")).is_some()
    }
}

/// Tells the folders that hold a tracked file from those that git knows nothing of.
pub(super) struct Folders<'f> {
    facts: &'f Inquiry<'f>,
    untracked: BTreeSet<&'f Path>,
    known: BTreeMap<PathBuf, bool>,
}

impl<'f> Folders<'f> {
    pub fn new(facts: &'f Inquiry<'f>, changes: &'f [Change]) -> Self {
        let is_untracked =
            |it: &&Change| matches!(it.state, FileState::Untracked | FileState::Ignored);
        let untracked = changes.iter().filter(is_untracked).map(|it| &*it.path).collect();
        Self { facts, untracked, known: BTreeMap::new() }
    }

    pub fn is_tracked(&mut self, folder: &Path) -> bool {
        if let Some(known) = self.known.get(folder) {
            return *known;
        }
        let is_tracked = self.facts.list(folder).into_iter().any(|(name, entry)| {
            let path = folder.join(name);
            !self.untracked.contains(&*path) && (entry != Entry::Folder || self.is_tracked(&path))
        });
        self.known.insert(folder.to_owned(), is_tracked);
        is_tracked
    }
}

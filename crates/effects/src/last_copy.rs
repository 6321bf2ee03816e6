//! A file that the call has copied or moved counts as saved only until its last copy goes. The
//! command that destroys that copy then counts as removing the file itself.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use crate::analysis::Analysis;
use crate::git_plan::tree::played;
use crate::paths::is_stream;
use crate::{Change, Content, Effect, EffectKind, Entry, FileState, Target, TargetReach, word};

impl Analysis<'_> {
    /// Follows the contents of the file `from` to `to`, where `write` puts them.
    pub fn follow_copy(&mut self, from: &Path, to: &Path, write: impl FnOnce(&mut Self)) {
        if self.mode.contained || self.mode.guessed || is_stream(to) {
            return write(self);
        }
        let originals = self.copies.originals_at(from, &self.planned.view);
        let since = self.planned.number_change();
        // They are added afterwards, since the write ends whatever `to` held.
        if from == to {
            let copies = std::mem::take(&mut self.copies);
            write(self);
            self.copies = copies;
        } else {
            write(self);
            originals.into_iter().for_each(|original| self.copies.add(to, original, Some(since)));
        }
    }

    /// Records that what is at or below a path has been moved away.
    pub fn vacate(&mut self, path: &Path) {
        self.end_copies(path);
    }

    /// Records that what is at or below a path is removed or replaced.
    pub fn destroy_copies(&mut self, path: &Path) {
        for original in self.end_copies(path) {
            let survives = self.copies.places_of(&original).any(|place| {
                self.count(1) && self.copies.holds(place, &original, &self.planned.view)
            });
            let may_be_there = || match word::is_known(&original.to_string_lossy()) {
                true => self.facts.entry(&original) == Some(Entry::File),
                false => original.is_absolute(),
            };
            if !survives && may_be_there() && !self.is_saved_in_git(&original) {
                self.lose(&original);
            }
        }
    }

    /// The copies in a work tree that git's status, which is from before the call, cannot list:
    /// those under a new name, and those over a file that was clean.
    pub fn new_copies(&self, root: &Path, listed: &[Change]) -> Vec<Change> {
        let places = self.copies.places_in(root);
        if places.is_empty() {
            return Vec::new();
        }
        let steps = self.git.trees.get(root).map_or(&[][..], |tree| &tree.steps);
        let listed: BTreeMap<_, _> = listed.iter().map(|it| (&*it.path, it.state)).collect();
        let with_state = |path: Rc<Path>| {
            let is_new = self.count(1 + steps.len())
                && !listed.contains_key(&*path)
                && self.copies.holds_another(&path, &self.planned.view);
            let above = path.ancestors().find_map(|it| listed.get(it));
            let state = match (is_new.then(|| self.facts.entry(&path))?, above) {
                (None, Some(FileState::Ignored)) => FileState::Ignored,
                (None, _) => FileState::Untracked,
                (Some(_), None) => FileState::Tracked { staged: false, unstaged: true },
                (Some(_), Some(_)) => return None,
            };
            played(steps, Change { path: path.to_path_buf(), state })
        };
        places.into_iter().filter_map(with_state).collect()
    }

    /// Gives the originals that were held there.
    fn end_copies(&mut self, path: &Path) -> Vec<Rc<Path>> {
        let places = self.copies.places_in(path);
        if places.is_empty() || self.mode.contained || !self.count(places.len() / 16) {
            return Vec::new();
        }
        let (change, view) = (self.planned.number_change(), &self.planned.view);
        places.iter().flat_map(|place| self.copies.end(place, change, view)).collect()
    }

    fn lose(&mut self, original: &Path) {
        let Some(position) = self.latest_rewrite(original) else {
            let reach = TargetReach { named: true, ..TargetReach::default() };
            return self.emit(EffectKind::Delete { target: Target::at(original), reach });
        };
        // `mv a b; sed … b > a; rm b` is an edit.
        let reads_copy = |effect: &Effect| {
            matches!(&effect.kind, EffectKind::Read(read) if read.path != original
                && self.copies.places_of(original).any(|place| place == read.path))
        };
        if !self.effects.iter().take(position).any(reads_copy)
            && let Some(Effect { kind: EffectKind::Write { reach, .. }, .. }) =
                self.effects.get_mut(position)
        {
            reach.saved = false;
        }
    }

    /// The position of the effect that has given the file new contents.
    fn latest_rewrite(&self, file: &Path) -> Option<usize> {
        (self.entry(file) == Some(Entry::File) && self.count(self.effects.len() / 64))
            .then_some(())?;
        self.effects.iter().rposition(|effect| {
            matches!(&effect.kind, EffectKind::Write { target, content: Content::Whole(_), .. }
                if target.path == file)
        })
    }
}

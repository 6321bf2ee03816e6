//! Looks up the state of a path, from the disk and the call's earlier changes together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_text::without_bom;

use crate::analysis::Analysis;
use crate::planned::Planned;
use crate::stream::Stream;
use crate::{Entry, Selection, word};

impl Analysis<'_> {
    /// Reads something, and says whether it may fail.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = std::mem::take(&mut self.may_fail);
        let result = (read(self), self.may_fail);
        self.may_fail |= outer;
        result
    }

    /// Reads something that, if `in_doubt`, may fail and leave the files as they were.
    pub fn perhaps<T>(&mut self, in_doubt: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        if !in_doubt {
            return read(self);
        }
        let mut before = self.planned.view.clone();
        let result = read(self);
        before.allow(&self.planned.view);
        (self.planned.view, self.may_fail) = (before, true);
        result
    }

    /// Analyses alternatives of which one happens, each from the same state of the files. With
    /// `in_doubt`, or with several alternatives, their changes are possible and not certain.
    pub fn one_of<T>(&mut self, ways: Vec<T>, in_doubt: bool, mut read: impl FnMut(&mut Self, T)) {
        if ways.len() < 2 {
            return self.perhaps(in_doubt, |it| ways.into_iter().for_each(|way| read(it, way)));
        }
        let before = self.planned.view.clone();
        let mut after = before.clone();
        for way in ways {
            read(self, way);
            after.allow(&std::mem::replace(&mut self.planned.view, before.clone()));
        }
        (self.planned.view, self.may_fail) = (after, true);
    }

    /// The latest thing that the call may have put at a path.
    pub fn latest(&self, path: &Path) -> Option<&Planned> {
        if self.planned.changes() == 0 {
            return None;
        }
        self.planned.outcomes(&path.to_string_lossy()).states.first().copied()
    }

    /// What is at a path if every command so far has worked.
    pub fn entry(&self, path: &Path) -> Option<Entry> {
        self.latest(path).map_or_else(|| self.facts.entry(path), Planned::entry)
    }

    /// All that may be at a path by now, the latest first.
    pub fn states(&self, path: &Path) -> Vec<Planned> {
        self.states_over(path, || self.facts.entry(path))
    }

    /// The same, for a caller that knows what the disk has there.
    pub fn states_over(&self, path: &Path, disk: impl FnOnce() -> Option<Entry>) -> Vec<Planned> {
        let text = path.to_string_lossy();
        // A long path is compared with the changed ones once for each of its folders.
        self.count(text.len() / 256 * (1 + text.len() / 256));
        let outcomes = self.planned.outcomes(&text);
        let on_disk = (!outcomes.hides_disk).then(|| match disk() {
            None => Planned::Missing,
            Some(Entry::Folder) => Planned::Folder,
            Some(Entry::Link) => Planned::Link(self.facts.link_target(path).unwrap_or_default()),
            Some(_) => Planned::File(Stream::File(path.into())),
        });
        let mut states = Vec::new();
        for state in outcomes.states.into_iter().cloned().chain(on_disk) {
            states.extend((!states.contains(&state)).then_some(state));
        }
        // A path with holes may be this one, but can only have created it if it was missing.
        let is_free = states.contains(&Planned::Missing);
        for alias in self.planned.aliases(&text) {
            for state in self.planned.outcomes(alias).states {
                if (is_free || *state == Planned::Missing) && !states.contains(state) {
                    states.push(state.clone());
                }
            }
        }
        states
    }

    pub fn is_surely(&self, path: &Path, entry: Option<Entry>) -> bool {
        self.states(path).iter().all(|state| state.entry() == entry)
    }

    pub fn may_be(&self, path: &Path, entry: Option<Entry>) -> bool {
        self.states(path).iter().any(|state| state.entry() == entry)
    }

    pub fn has_sure_parent(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.is_surely(folder, Some(Entry::Folder)))
    }

    /// The changed paths below a folder at which something may be.
    fn added_below(&self, folder: &Path) -> Vec<PathBuf> {
        let start = format!("{}/", folder.to_string_lossy().trim_end_matches('/'));
        let is_there = |path: &&str| {
            self.count(1 + path.len() / 256)
                && self
                    .planned
                    .outcomes(path)
                    .states
                    .iter()
                    .any(|state| **state != Planned::Missing)
        };
        self.planned.starting_with(&start).filter(is_there).map(PathBuf::from).collect()
    }

    /// The entries of a selection that a walk of the disk does not find.
    pub fn planned_in(&self, files: &Selection) -> Vec<(PathBuf, Option<Entry>)> {
        let if_new = |path: PathBuf| {
            let takes = |entry: Option<Entry>| entry.is_some_and(|it| files.takes(&path, it));
            let on_disk = self.facts.entry(&path);
            let may_be_taken =
                || self.states_over(&path, || on_disk).iter().any(|it| takes(it.entry()));
            (!takes(on_disk) && may_be_taken()).then_some((path, on_disk))
        };
        self.added_below(&files.root).into_iter().filter_map(if_new).collect()
    }

    /// The names that may be in a folder, each with whether it is certain to be.
    pub fn names_in(&self, folder: &Path) -> BTreeMap<String, bool> {
        let present = self.facts.list(folder).into_iter();
        if self.planned.changes() == 0 {
            return present.map(|(name, _)| (name, true)).collect();
        }
        let added = self.added_below(folder).into_iter().filter(|it| it.parent() == Some(folder));
        let added = added.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        let mut on_disk: BTreeMap<_, _> = added.map(|name| (name, None)).collect();
        on_disk.extend(present.map(|(name, entry)| (name, Some(entry))));
        let certainty = |(name, entry): (String, Option<Entry>)| {
            let states = self.states_over(&folder.join(&name), || entry);
            let is_certain = !states.contains(&Planned::Missing) && word::is_known(&name);
            (states != [Planned::Missing]).then_some((name, is_certain))
        };
        on_disk.into_iter().filter_map(certainty).collect()
    }

    /// The contents of a file if every command so far has worked, without reading it yet.
    pub fn contents(&self, path: &Path) -> Stream {
        match self.latest(path) {
            Some(Planned::File(contents)) => contents.clone(),
            _ if word::is_known(&path.to_string_lossy()) => Stream::File(path.into()),
            _ => Stream::unknown(),
        }
    }

    /// All that a file may hold by now, the latest first.
    pub fn versions(&self, path: &Path) -> Vec<Stream> {
        let mut versions = vec![self.contents(path)];
        let outcomes = self.planned.outcomes(&path.to_string_lossy());
        let written = outcomes.states.iter().filter_map(|state| match state {
            Planned::File(contents) => Some(contents.clone()),
            _ => None,
        });
        let is_kept =
            !outcomes.states.is_empty() && !outcomes.hides_disk && self.facts.entry(path).is_some();
        for contents in written.chain(is_kept.then(|| Stream::File(path.into()))) {
            versions.extend((!versions.contains(&contents)).then_some(contents));
        }
        versions
    }

    /// The text in a stream, which may hold holes. `None` for a missing or oversized file.
    pub fn stream_text(&mut self, stream: &Stream) -> Option<Rc<str>> {
        let Stream::File(path) = stream else { return Some(stream.words_text()) };
        let text = self.facts.text(path)?;
        let text = word::without_forged_holes(without_bom(&text));
        self.spend(text.len() / 64).then(|| text.into())
    }

    /// The text of a file, as the call leaves it so far.
    pub fn file_text(&mut self, path: &Path) -> Option<Rc<str>> {
        self.stream_text(&self.contents(path))
    }
}

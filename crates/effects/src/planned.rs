//! The files as they will be once the earlier commands of the call have run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::analysis::Analysis;
use crate::stream::Stream;
use crate::{Entry, word};

#[derive(Debug, Default)]
pub(crate) struct PlannedFiles {
    entries: BTreeMap<PathBuf, Planned>,
    /// Files and folders whose present contents the call has put somewhere else.
    saved: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone)]
pub(crate) enum Planned {
    File(Stream),
    Folder,
    Link(PathBuf),
    Removed,
}

impl PlannedFiles {
    pub fn get(&self, path: &Path) -> Option<&Planned> {
        self.entries.get(path)
    }

    pub fn put(&mut self, path: &Path, planned: Planned) {
        self.entries.insert(path.to_owned(), planned);
    }

    pub fn mark_saved(&mut self, path: &Path) {
        self.saved.insert(path.to_owned());
    }

    pub fn is_saved(&self, path: &Path) -> bool {
        !self.saved.is_empty() && path.ancestors().any(|path| self.saved.contains(path))
    }

    fn names_in<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = String> + 's {
        let below = self.entries.range(folder.to_owned()..).map(|(path, _)| path);
        below
            .take_while(move |path| path.starts_with(folder))
            .filter(move |path| path.parent() == Some(folder))
            .filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
    }
}

impl Analysis<'_> {
    pub fn entry(&self, path: &Path) -> Option<Entry> {
        match self.planned.get(path) {
            Some(Planned::File(_)) => Some(Entry::File),
            Some(Planned::Folder) => Some(Entry::Folder),
            Some(Planned::Link(_)) => Some(Entry::Link),
            Some(Planned::Removed) => None,
            None => self.facts.entry(path),
        }
    }

    pub fn link_target(&self, path: &Path) -> Option<PathBuf> {
        match self.planned.get(path) {
            Some(Planned::Link(target)) => Some(target.clone()),
            _ if self.entry(path) == Some(Entry::Link) => self.facts.link_target(path),
            _ => None,
        }
    }

    /// The names in a folder, with those that the call may have added or removed.
    pub fn names_in(&self, folder: &Path) -> BTreeSet<String> {
        let present = self.facts.list(folder).into_iter().map(|(name, _)| name);
        present.chain(self.planned.names_in(folder)).collect()
    }

    /// The contents of a file, without reading it yet.
    pub fn contents(&self, path: &Path) -> Stream {
        match self.planned.get(path) {
            Some(Planned::File(contents)) => contents.clone(),
            _ if word::is_known(&path.to_string_lossy()) => Stream::File(path.to_owned()),
            _ => Stream::unknown(),
        }
    }

    /// The text in a stream, which may hold holes. `None` for a missing or oversized file.
    pub fn stream_text(&mut self, stream: &Stream) -> Option<Rc<str>> {
        let Stream::File(path) = stream else { return Some(stream.words_text()) };
        let text = self.facts.text(path)?;
        let text = word::without_forged_holes(text.strip_prefix('\u{FEFF}').unwrap_or(&text));
        self.spend(text.len() / 64).then(|| text.into())
    }

    /// The text of a file, as the call leaves it so far.
    pub fn file_text(&mut self, path: &Path) -> Option<Rc<str>> {
        self.stream_text(&self.contents(path))
    }
}

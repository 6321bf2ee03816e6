//! The files as they will be once the earlier commands of the call have run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_text::without_bom;

use crate::analysis::Analysis;
use crate::stream::Stream;
use crate::{Entry, Selection, word};

#[derive(Debug, Default)]
pub(crate) struct PlannedFiles {
    entries: BTreeMap<PathBuf, Planned>,
    earlier: BTreeMap<PathBuf, Doubt>,
    /// The branches being read, outermost first. Each has a number of its own.
    branches: Vec<usize>,
    branches_begun: usize,
    /// Files and folders whose present contents the call has put somewhere else.
    saved: BTreeSet<PathBuf>,
}

/// A change that was made in a branch, which the script may not take.
#[derive(Debug, Default)]
struct Doubt {
    branch: usize,
    /// What the path may still hold. `None` is what the disk has.
    versions: Vec<Option<Planned>>,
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
        if self.entries.is_empty() {
            return None;
        }
        let is_removed = |folder: &Path| {
            matches!(self.entries.get(folder), Some(Planned::Removed)) && !self.is_in_doubt(folder)
        };
        self.entries
            .get(path)
            .or_else(|| path.ancestors().any(is_removed).then_some(&Planned::Removed))
    }

    pub fn put(&mut self, path: &Path, planned: Planned) {
        const MOST_VERSIONS: usize = 8;
        let replaced = self.entries.insert(path.to_owned(), planned);
        let Some(&current) = self.branches.last() else {
            self.earlier.remove(path);
            return;
        };
        let Doubt { branch, versions } = self.earlier.entry(path.to_owned()).or_default();
        if std::mem::replace(branch, current) == current {
            return;
        }
        if versions.len() >= MOST_VERSIONS {
            *versions = vec![Some(Planned::File(Stream::unknown()))];
        }
        versions.push(replaced);
    }

    /// Starts a part of the script that may be skipped. Until it ends, its changes are certain.
    pub fn begin_branch(&mut self) {
        self.branches_begun += 1;
        self.branches.push(self.branches_begun);
    }

    pub fn end_branch(&mut self) {
        self.branches.pop();
    }

    fn doubt(&self, path: &Path) -> Option<&Doubt> {
        self.earlier.get(path).filter(|doubt| !self.branches.contains(&doubt.branch))
    }

    /// Whether it depends on how the script goes what is at this path.
    pub fn is_in_doubt(&self, path: &Path) -> bool {
        path.ancestors().any(|path| self.doubt(path).is_some())
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn mark_saved(&mut self, path: &Path) {
        self.saved.insert(path.to_owned());
    }

    pub fn is_saved(&self, path: &Path) -> bool {
        !self.saved.is_empty() && path.ancestors().any(|path| self.saved.contains(path))
    }

    /// The paths below a folder at which the call may have put something.
    fn added_below<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = &'s Path> + 's {
        let was_there =
            |path| self.doubt(path).is_some_and(|it| it.versions.iter().any(Option::is_some));
        self.entries
            .range(folder.to_owned()..)
            .take_while(move |(path, _)| path.starts_with(folder))
            .filter(move |(path, planned)| !matches!(planned, Planned::Removed) || was_there(*path))
            .filter_map(move |(path, _)| (path != folder).then_some(path.as_path()))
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

    /// The files of a selection that only the call itself makes.
    pub fn planned_in(&self, files: &Selection) -> Vec<PathBuf> {
        let is_new = |path: &&Path| {
            let entry = self.entry(path).unwrap_or(Entry::File);
            self.facts.entry(path).is_none() && files.takes(path, entry)
        };
        self.planned.added_below(&files.root).filter(is_new).map(Path::to_owned).collect()
    }

    /// The names in a folder, with those that the call may have added.
    pub fn names_in(&self, folder: &Path) -> BTreeSet<String> {
        let present = self.facts.list(folder).into_iter().map(|(name, _)| name);
        let added = self.planned.added_below(folder).filter(|path| path.parent() == Some(folder));
        let added = added.filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        let is_gone = |path: &Path| {
            matches!(self.planned.get(path), Some(Planned::Removed))
                && !self.planned.is_in_doubt(path)
        };
        present.chain(added).filter(|it| !is_gone(&folder.join(it))).collect()
    }

    /// The contents of a file, without reading it yet.
    pub fn contents(&self, path: &Path) -> Stream {
        match self.planned.get(path) {
            Some(Planned::File(contents)) => contents.clone(),
            _ if word::is_known(&path.to_string_lossy()) => Stream::File(path.to_owned()),
            _ => Stream::unknown(),
        }
    }

    /// All that a file may hold by now.
    pub fn versions(&self, path: &Path) -> Vec<Stream> {
        let earlier =
            self.planned.doubt(path).into_iter().flat_map(|it| &it.versions).map(|it| match it {
                Some(Planned::File(contents)) => contents.clone(),
                _ => Stream::File(path.to_owned()),
            });
        std::iter::once(self.contents(path)).chain(earlier).collect()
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

//! Whether a file holds work that exists nowhere else.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::{Entry, Facts, FileState, Selection};

use super::names;
use crate::layout::{Located, Place};

type States = BTreeMap<PathBuf, FileState>;

/// What git keeps. Each repository is asked at most once, and only when names do not settle it.
pub(crate) struct History<'a> {
    facts: &'a dyn Facts,
    repositories: RefCell<HashMap<PathBuf, Option<Rc<States>>>>,
}

impl<'a> History<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self { facts, repositories: RefCell::default() }
    }

    /// The files at or below a path of the project whose contents are kept nowhere else.
    /// `None` when git cannot say.
    pub fn work_in(&self, file: &Located) -> Option<Vec<PathBuf>> {
        let Place::Project(root) = &file.place else { return Some(Vec::new()) };
        let is_tool_made = file.lower_inside().split('/').any(names::is_dependency_folder);
        if is_tool_made || self.is_worthless(&file.path) {
            return Some(Vec::new());
        }
        let mut work = Vec::new();
        for (path, state) in self.changes_at(&file.path, root)? {
            match state {
                FileState::Deleted => {}
                FileState::Tracked { .. } | FileState::Conflicted => work.push(path),
                FileState::Untracked | FileState::Ignored => {
                    self.add_unversioned(&path, root, state == FileState::Ignored, &mut work);
                }
            }
        }
        Some(work)
    }

    /// The name of the folder of dependencies or build output that the path is, or is in.
    pub fn generated_folder<'f>(&self, file: &'f Located) -> Option<&'f str> {
        let parts = || file.lower_inside().split('/');
        parts().find(|name| names::is_dependency_folder(name)).or_else(|| {
            let name = parts().find(|name| names::is_output_folder_if_ignored(name))?;
            let Place::Project(root) = &file.place else { return None };
            // `lib` and `bin` hold sources far too often to run git for.
            parts().any(names::is_output_folder).then_some(())?;
            let changes = self.changes_at(&file.path, root)?;
            let is_output = |state| self.is_in_output(&file.path, root, state == FileState::Ignored);
            let is_whole = matches!(&*changes, [(path, state @ (FileState::Ignored | FileState::Untracked))]
                if *path == file.path && is_output(*state));
            is_whole.then_some(name)
        })
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        let states = self.facts.repository(path).and_then(|found| self.states(&found.root));
        states
            .is_some_and(|all| path.ancestors().any(|it| all.get(it) == Some(&FileState::Ignored)))
    }

    /// Whether the new text keeps most of the file's lines, which makes writing it an edit.
    pub fn is_mostly_kept(&self, path: &Path, new: &str) -> bool {
        let Some(old) = self.facts.text(path) else { return false };
        let mut missing: HashSet<_> =
            old.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
        let count = missing.len();
        for line in new.lines() {
            missing.remove(line.trim());
        }
        missing.is_empty() || missing.len() * 2 < count
    }

    /// What is not committed at or below `path`. Without git, that is the path itself.
    fn changes_at(&self, path: &Path, root: &Path) -> Option<Vec<(PathBuf, FileState)>> {
        // A repository inside the project goes with its history, so the outer one must hold it.
        let asked = if path == root { path } else { path.parent()? };
        let Some(repository) = self.facts.repository(asked) else {
            return Some(vec![(path.to_owned(), FileState::Untracked)]);
        };
        let states = self.states(&repository.root)?;
        if let Some(state) = path.ancestors().find_map(|folder| states.get(folder)) {
            return Some(vec![(path.to_owned(), *state)]);
        }
        let inside = states.range(path.to_owned()..).take_while(|(it, _)| it.starts_with(path));
        Some(inside.map(|(path, state)| (path.clone(), *state)).collect())
    }

    fn states(&self, root: &Path) -> Option<Rc<States>> {
        let ask = || {
            let changes = self.facts.changes(root)?;
            Some(Rc::new(changes.iter().map(|it| (it.path.clone(), it.state)).collect()))
        };
        self.repositories.borrow_mut().entry(root.to_owned()).or_insert_with(ask).clone()
    }

    fn add_unversioned(&self, path: &Path, root: &Path, ignored: bool, work: &mut Vec<PathBuf>) {
        let is_output = |path: &Path| self.is_in_output(path, root, ignored);
        let is_work = |path: &Path| {
            let name = lower_name(path);
            !(is_output(path)
                || names::is_leftover(&name)
                || (ignored && names::is_leftover_if_ignored(&name))
                || self.is_worthless(path))
        };
        if self.facts.entry(path) != Some(Entry::Folder) {
            work.extend(is_work(path).then(|| path.to_owned()));
        } else if !is_output(path) {
            let visit = |file: PathBuf, _| work.extend(is_work(&file).then_some(file));
            if Selection::below(path).walk(self.facts, |it| !is_output(it), visit).is_err() {
                work.push(path.to_owned());
            }
        }
    }

    /// Whether a path that git does not track is, or is in, a folder of output.
    fn is_in_output(&self, path: &Path, root: &Path, ignored: bool) -> bool {
        let is_folder = self.facts.entry(path) == Some(Entry::Folder);
        let name = lower_name(path);
        if !is_folder && names::listed("db sqlite sqlite3", names::extension(&name)) && ignored {
            // A database in `tmp` or `lib` is somebody's data; one in `build` is not.
            return self.is_in_output(path, root, false);
        }
        let mut folders = path.ancestors().skip(usize::from(!is_folder));
        folders.by_ref().take_while(|folder| folder.starts_with(root) && *folder != root).any(
            |folder| {
                let name = lower_name(folder);
                let is_among_sources = || {
                    let above = folder.strip_prefix(root).into_iter().flatten();
                    above
                        .filter_map(|it| it.to_str())
                        .any(|it| names::listed("src lib app internal pkg cmd scripts", it))
                };
                names::is_dependency_folder(&name)
                    || (ignored
                        && names::is_output_folder_if_ignored(&name)
                        && self.is_ignored(folder))
                    || (names::is_output_folder(&name) && (ignored || !is_among_sources()))
                    || ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"]
                        .iter()
                        .any(|mark| self.facts.entry(&folder.join(mark)).is_some())
            },
        )
    }

    /// Whether nothing is lost with the file, whatever git knows of it.
    fn is_worthless(&self, path: &Path) -> bool {
        match self.facts.entry(path) {
            Some(Entry::Folder) => false,
            Some(Entry::File) => {
                let start = self.facts.bytes(path, 4);
                start.is_some_and(|start| start.is_empty() || names::is_compiled(&start))
            }
            _ => true,
        }
    }
}

pub(super) fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

//! Whether a file holds work that exists nowhere else.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::{Dismiss, Entry, FileState, Inquiry, Selection};

use crate::file_kinds::names::{self, lower_name};
use crate::layout::{Located, Place};

type States = BTreeMap<PathBuf, FileState>;

/// Finds work that git does not keep. Git runs at most once for each repository, and only when file
/// names do not settle the question.
pub(crate) struct UnsavedWork<'a> {
    facts: &'a Inquiry<'a>,
    repositories: RefCell<HashMap<PathBuf, Option<Rc<States>>>>,
}

impl<'a> UnsavedWork<'a> {
    pub fn new(facts: &'a Inquiry<'a>) -> Self {
        Self { facts, repositories: RefCell::default() }
    }

    /// The files at or below a path of the project whose contents are kept nowhere else.
    /// `None` when git cannot say.
    pub fn work_in(&self, file: &Located) -> Option<Vec<PathBuf>> {
        let Place::Project(root) = &file.place else { return Some(Vec::new()) };
        let is_tool_made = file.lower_inside().split('/').any(names::is_dependency_folder);
        // Once git has been run, its answer is cheaper than opening the file.
        let is_committed = || {
            let was_run = !self.repositories.borrow().is_empty();
            was_run
                && self.facts.entry(&file.path) == Some(Entry::File)
                && self.changes_at(&file.path, root).is_some_and(|changes| changes.is_empty())
        };
        if is_tool_made || is_committed() || self.is_worthless(&file.path) {
            return Some(Vec::new());
        }
        let mut work = Vec::new();
        for (path, state) in self.changes_at(&file.path, root)? {
            match state {
                FileState::Deleted => {}
                FileState::Tracked { .. } | FileState::Conflicted => work.push(path),
                FileState::Hidden { .. } => work.push(path),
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
            let name = parts().find(|name| names::is_output_folder(name))?;
            let Place::Project(root) = &file.place else { return None };
            let (path, state) = self.changes_at(&file.path, root)?.pop()?;
            let is_output = match state {
                FileState::Ignored => self.is_in_output(&path, root, true),
                FileState::Untracked => self.is_in_output(&path, root, false),
                _ => false,
            };
            (path == file.path && is_output).then_some(name)
        })
    }

    pub fn is_ignored(&self, path: &Path) -> bool {
        let states = self.facts.repository(path).and_then(|found| self.states(&found.root));
        states
            .is_some_and(|all| path.ancestors().any(|it| all.get(it) == Some(&FileState::Ignored)))
    }

    /// Whether the file differs from the last commit. `None` when git cannot say.
    pub fn is_changed(&self, path: &Path) -> Option<bool> {
        Some(self.states(&self.facts.repository(path)?.root)?.contains_key(path))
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
        // Deleting a nested repository also deletes its history, so only the outer one can save it.
        let asked = if path == root { path } else { path.parent()? };
        let Some(repository) = self.facts.repository(asked) else {
            return Some(vec![(path.to_owned(), FileState::Untracked)]);
        };
        let states = self.states(&repository.root)?;
        if let Some(state) = path.ancestors().find_map(|folder| states.get(folder)) {
            return Some(vec![(path.to_owned(), *state)]);
        }
        let inside = states.range(path.to_owned()..).take_while(|(it, _)| it.starts_with(path));
        let mut changes: Vec<_> = inside.map(|(path, state)| (path.clone(), *state)).collect();
        if path == repository.root {
            for folder in self.tracked_folders(path, &states) {
                changes.extend(self.changes_in_submodules(&folder, &states)?);
            }
        } else if self.facts.entry(path) == Some(Entry::Folder) {
            changes.extend(self.changes_in_submodules(path, &states)?);
        }
        Some(changes)
    }

    /// What is uncommitted in the submodules at or below a tracked folder. Git is asked in each
    /// one apart, since their settings could otherwise have it run a program.
    fn changes_in_submodules(
        &self,
        folder: &Path,
        outer: &States,
    ) -> Option<Vec<(PathBuf, FileState)>> {
        if self.facts.repository(folder).is_some_and(|it| it.root == folder) {
            return self.changes_at(folder, folder);
        }
        let inner = self.tracked_folders(folder, outer).into_iter();
        let each = inner.map(|folder| self.changes_in_submodules(&folder, outer));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    fn tracked_folders(&self, folder: &Path, states: &States) -> Vec<PathBuf> {
        let entries = self.facts.list(folder).into_iter();
        let folders = entries.filter(|(name, entry)| *entry == Entry::Folder && name != ".git");
        folders.map(|(name, _)| folder.join(name)).filter(|it| !states.contains_key(it)).collect()
    }

    fn states(&self, root: &Path) -> Option<Rc<States>> {
        let ask = || {
            let changes = self
                .facts
                .changes(root)
                .or_dismiss("each answer here then takes the strict side")?;
            Some(Rc::new(changes.iter().map(|it| (it.path.clone(), it.state)).collect()))
        };
        self.repositories.borrow_mut().entry(root.to_owned()).or_insert_with(ask).clone()
    }

    fn add_unversioned(&self, path: &Path, root: &Path, ignored: bool, work: &mut Vec<PathBuf>) {
        if self.is_in_output(path, root, ignored) {
            return;
        }
        let is_work = |file: &Path| {
            !(names::is_leftover(&lower_name(file))
                || (ignored && self.is_ignored_output(file, root))
                || self.is_worthless(file))
        };
        if self.facts.entry(path) != Some(Entry::Folder) {
            return work.extend(is_work(path).then(|| path.to_owned()));
        }
        let enter = |folder: &Path| !self.is_output(folder, root, ignored);
        let visit = |file: PathBuf, _| work.extend(is_work(&file).then_some(file));
        if Selection::below(path).walk(self.facts, enter, visit).is_err() {
            work.push(path.to_owned());
        }
    }

    /// Whether a path that git does not track is, or is in, a folder of output.
    fn is_in_output(&self, path: &Path, root: &Path, ignored: bool) -> bool {
        let is_file = self.facts.entry(path) != Some(Entry::Folder);
        up_to(path, root).skip(usize::from(is_file)).any(|it| self.is_output(it, root, ignored))
    }

    fn is_output(&self, folder: &Path, root: &Path, ignored: bool) -> bool {
        let name = lower_name(folder);
        let is_among_sources =
            || up_to(folder, root).any(|it| names::is_source_folder(&lower_name(it)));
        let is_marked = |mark| self.facts.entry(&folder.join(mark)).is_some();
        names::is_dependency_folder(&name)
            || (names::is_output_folder(&name) && (ignored || !is_among_sources()))
            || ["pyvenv.cfg", "CACHEDIR.TAG"].into_iter().any(is_marked)
    }

    /// Whether an ignored file is one that a tool makes again.
    fn is_ignored_output(&self, file: &Path, root: &Path) -> bool {
        let holds_output =
            |it: &Path| names::is_output_folder_if_ignored(&lower_name(it)) && self.is_ignored(it);
        !up_to(file, root).any(|it| names::is_personal(&lower_name(it)))
            && (names::is_leftover_if_ignored(&lower_name(file))
                || up_to(file, root).skip(1).any(holds_output))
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

/// The path and the folders above it that are inside `root`.
fn up_to<'p>(path: &'p Path, root: &Path) -> impl Iterator<Item = &'p Path> {
    path.ancestors().take(path.iter().count().saturating_sub(root.iter().count()))
}

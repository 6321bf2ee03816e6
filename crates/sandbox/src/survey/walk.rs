//! Walks a project for the paths that are protected differently from their folder.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, DirEntry, FileType};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_gate::DiskFacts;
use vetogate_policy::sections::sandbox::{AccessLevel, PathAccess};
use vetogate_sys::{System, files};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProjectSurvey {
    pub root: PathBuf,
    pub path_access: PathAccess,
}

/// Keyed by the path from the root. A path that is not listed is protected like its folder.
pub(crate) type Boundaries = BTreeMap<PathBuf, Boundary>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Boundary {
    pub level: AccessLevel,
    pub kind: FileKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum FileKind {
    Folder,
    Link,
    File,
}

impl FileKind {
    pub fn of(entry: &DirEntry) -> Self {
        entry.file_type().map_or(Self::File, Self::from)
    }
}

impl From<FileType> for FileKind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::File,
        }
    }
}

impl ProjectSurvey {
    /// A file name that changes with the policy, the agent, the folder and the running build.
    pub(crate) fn name(&self) -> String {
        let build = std::env::current_exe().and_then(fs::metadata).ok();
        let build = build.map(|it| (it.ino(), it.mtime(), it.mtime_nsec()));
        let folder = fs::metadata(&self.root).ok().map(|it| (it.ino(), it.created().ok()));
        files::name_for((build, folder, serde_json::to_vec(self).ok()))
    }
}

/// Called just before each folder is read, so that a watcher misses no change to it.
pub(super) type Entering<'a> = dyn FnMut(&Path, AccessLevel) + 'a;

pub(super) struct SurveyWalk<'a> {
    pub survey: &'a ProjectSurvey,
    system: &'a System,
    facts: DiskFacts<'a>,
    pub boundaries: Boundaries,
    pub names: usize,
    /// For folders with a name such as `dist`: whether git tracks nothing in them.
    outputs: HashMap<PathBuf, bool>,
}

impl<'a> SurveyWalk<'a> {
    pub fn new(system: &'a System, survey: &'a ProjectSurvey) -> Self {
        let facts = DiskFacts::new(system);
        Self {
            survey,
            system,
            facts,
            boundaries: Boundaries::new(),
            names: 0,
            outputs: HashMap::new(),
        }
    }

    pub fn everything(&mut self, entering: &mut Entering<'_>) {
        self.boundaries.clear();
        self.outputs.clear();
        self.visit(PathBuf::new(), FileKind::Folder, None, entering);
    }

    /// Walks `path` and its contents. `around` is the protection of its parent folder.
    pub fn visit(
        &mut self,
        path: PathBuf,
        kind: FileKind,
        around: Option<AccessLevel>,
        entering: &mut Entering<'_>,
    ) {
        let mut pending = vec![(path, kind, around)];
        while let Some((path, kind, around)) = pending.pop() {
            self.names += 1;
            let mut level = self.level(&path, kind);
            if kind == FileKind::Folder && !self.survey.path_access.is_uniform(&path, level) {
                entering(&path, level);
                match self.children(&path) {
                    Some(children) => pending.extend(
                        children
                            .map(|it| (path.join(it.file_name()), FileKind::of(&it), Some(level))),
                    ),
                    // An unreadable folder may hold private files, and a program could chmod it.
                    None => level = AccessLevel::Hidden,
                }
            }
            if Some(level) != around {
                self.boundaries.insert(path, Boundary { level, kind });
            }
        }
    }

    /// `None` for a folder that cannot be both listed and entered.
    fn children(&self, folder: &Path) -> Option<impl Iterator<Item = DirEntry> + use<>> {
        let entries = match fs::read_dir(self.survey.root.join(folder).join(".")) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            entries => Some(entries.ok()?),
        };
        Some(entries.into_iter().flatten().flatten())
    }

    fn level(&mut self, path: &Path, kind: FileKind) -> AccessLevel {
        let ProjectSurvey { root, path_access } = self.survey;
        let is_folder =
            kind == FileKind::Folder || (kind == FileKind::Link && root.join(path).is_dir());
        let level = path_access.level(&self.facts, path, is_folder);
        // Untracked build output stays writable, even if a build copies red-zone files into it.
        let is_copy = level == AccessLevel::Red
            && path_access.output_folder(path).is_some_and(|folder| self.is_untracked(folder));
        if is_copy { AccessLevel::Open } else { level }
    }

    fn is_untracked(&mut self, folder: &Path) -> bool {
        let tracked = || {
            let facts = DiskFacts::new(self.system);
            let (top, within) = facts.top_of(&self.survey.root)?;
            let only = format!(":(literal){}", within.join(folder).to_str()?);
            facts.run_git(&top, &["ls-files", "--", &only], b"")
        };
        let known = self.outputs.entry(folder.to_owned());
        *known.or_insert_with(|| tracked().is_some_and(|names| names.is_empty()))
    }
}

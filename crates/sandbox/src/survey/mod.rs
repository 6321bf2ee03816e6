//! Finds the places in a project at which the ground changes.

#[cfg(target_os = "linux")]
pub(crate) mod watch;

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, DirEntry, FileType};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_gate::DiskFacts;
use vetogate_policy::sections::sandbox::{Ground, Terrain};
use vetogate_sys::{System, files};

/// A walk that meets more names than this takes over a millisecond, and is worth a watcher.
#[cfg(target_os = "linux")]
const MANY_NAMES: usize = 500;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Survey {
    pub root: PathBuf,
    pub terrain: Terrain,
}

/// By the path from the root. What is not listed has the ground of its folder.
pub(crate) type Findings = BTreeMap<PathBuf, Found>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Found {
    pub ground: Ground,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Folder,
    Link,
    File,
}

impl Kind {
    pub fn of(entry: &DirEntry) -> Self {
        entry.file_type().map_or(Self::File, Self::from)
    }
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::File,
        }
    }
}

impl Survey {
    /// A file name that changes with the policy, the agent, the folder and the running build.
    pub(crate) fn name(&self) -> String {
        let build = std::env::current_exe().and_then(fs::metadata).ok();
        let build = build.map(|it| (it.ino(), it.mtime(), it.mtime_nsec()));
        let folder = fs::metadata(&self.root).ok().map(|it| (it.ino(), it.created().ok()));
        files::name_for((build, folder, serde_json::to_vec(self).ok()))
    }

    /// What is in the project at this moment.
    pub(crate) fn findings(&self, system: &System) -> Findings {
        #[cfg(target_os = "linux")]
        if let Some(findings) = watch::ask(system, self) {
            return findings;
        }
        let mut walk = Walk::new(system, self);
        let mut folders = 0;
        walk.everything(&mut |_, _| folders += 1);
        #[cfg(target_os = "linux")]
        if walk.names > MANY_NAMES {
            watch::start(system, self, folders);
        }
        walk.findings
    }
}

/// Hears of each folder just before it is read, with its ground.
type Entering<'a> = dyn FnMut(&Path, Ground) + 'a;

struct Walk<'a> {
    survey: &'a Survey,
    system: &'a System,
    facts: DiskFacts<'a>,
    findings: Findings,
    names: usize,
    /// For folders with a name such as `dist`: whether git tracks nothing in them.
    outputs: HashMap<PathBuf, bool>,
}

impl<'a> Walk<'a> {
    fn new(system: &'a System, survey: &'a Survey) -> Self {
        let facts = DiskFacts::new(system, None);
        Self { survey, system, facts, findings: Findings::new(), names: 0, outputs: HashMap::new() }
    }

    fn everything(&mut self, entering: &mut Entering<'_>) {
        self.findings.clear();
        self.outputs.clear();
        self.visit(PathBuf::new(), Kind::Folder, None, entering);
    }

    /// Looks at `path` and all in it. `around` is the ground of its folder.
    fn visit(
        &mut self,
        path: PathBuf,
        kind: Kind,
        around: Option<Ground>,
        entering: &mut Entering<'_>,
    ) {
        let mut pending = vec![(path, kind, around)];
        while let Some((path, kind, around)) = pending.pop() {
            self.names += 1;
            let mut ground = self.ground(&path, kind);
            if kind == Kind::Folder && !self.survey.terrain.is_uniform(&path, ground) {
                entering(&path, ground);
                match self.children(&path) {
                    Some(children) => pending.extend(
                        children.map(|it| (path.join(it.file_name()), Kind::of(&it), Some(ground))),
                    ),
                    // It may hold anything, and a program could give itself the right to look.
                    None => ground = Ground::Hidden,
                }
            }
            if Some(ground) != around {
                self.findings.insert(path, Found { ground, kind });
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

    fn ground(&mut self, path: &Path, kind: Kind) -> Ground {
        let Survey { root, terrain } = self.survey;
        let is_folder = kind == Kind::Folder || (kind == Kind::Link && root.join(path).is_dir());
        let ground = terrain.ground(&self.facts, path, is_folder);
        // A build copies migrations to its output, and must be able to do so again.
        let is_copy = ground == Ground::Red
            && terrain.output_folder(path).is_some_and(|folder| self.is_untracked(folder));
        if is_copy { Ground::Open } else { ground }
    }

    fn is_untracked(&mut self, folder: &Path) -> bool {
        let tracked = || {
            let facts = DiskFacts::new(self.system, None);
            let (top, within) = facts.top_of(&self.survey.root)?;
            let only = format!(":(literal){}", within.join(folder).to_str()?);
            facts.run_git(&top, &["ls-files", "--", &only], b"")
        };
        let known = self.outputs.entry(folder.to_owned());
        *known.or_insert_with(|| tracked().is_some_and(|names| names.is_empty()))
    }
}

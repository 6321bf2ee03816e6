//! Which of the files that git does not track a tool can make again.
//!
//! A name that people use too, such as `build`, `tmp` or `chair.obj`, proves nothing alone. It takes
//! a second sign: git ignores it, a tool has marked it, the tool's manifest or the original lies
//! beside it, or the file is of a kind that builds make.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use vetogate_effects::{Entry, FileState, Inquiry};
use vetogate_text::listed;

use crate::file_kinds::names::{self, lower_name};

pub(super) type States = BTreeMap<PathBuf, FileState>;
/// By folder, and by whether git ignores the file that is asked about.
pub(super) type Shares = RefCell<HashMap<(PathBuf, bool), Share>>;

/// Only tools make these, in a folder of any name.
const MARKS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
/// A build among the sources leaves these too, so they count only in a folder named like output.
const BUILD_MARKS: &str =
    "CMakeCache.txt build.ninja config.status .rustc_info.json project.assets.json lcov.info";
/// Folders, and the manifests of the tools that fill a folder of that name beside them.
const MANIFESTS: [(&str, &str); 11] = [
    ("dist build out coverage test-results", "package.json deno.json"),
    ("dist build", "pyproject.toml setup.py"),
    ("target", "Cargo.toml pom.xml build.sbt project.clj dbt_project.yml"),
    ("build obj", "Makefile CMakeLists.txt meson.build"),
    ("build out", "build.gradle build.gradle.kts pubspec.yaml foundry.toml"),
    ("vendor", "go.mod composer.json Gemfile Cargo.toml"),
    ("coverage", "Gemfile"),
    ("pods", "Podfile"),
    ("artifacts", "hardhat.config.js hardhat.config.ts"),
    ("site", "mkdocs.yml"),
    ("public", "hugo.toml hugo.yaml gatsby-config.js gatsby-config.ts"),
];

/// How much of what a folder holds is output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Share {
    Nothing,
    /// Only the kinds of file that builds make.
    BuiltKinds,
    AllButData,
    /// All but databases, uploads and notes.
    AllButPersonal,
    /// All but the sources, documents and data that lie directly in it.
    AllButLooseWork,
    All,
}

pub(super) struct ToolOutput<'a> {
    pub facts: &'a Inquiry<'a>,
    /// The project's folder.
    pub root: &'a Path,
    /// `None` without git.
    pub states: Option<&'a States>,
    pub shares: &'a Shares,
}

impl ToolOutput<'_> {
    /// Whether a folder is output with all in it, or lies in one that is.
    pub fn is_whole_folder(&self, folder: &Path, ignored: bool) -> bool {
        up_to(folder, self.root).any(|it| match self.share(it, ignored) {
            Share::AllButLooseWork => it != folder,
            share => share == Share::All,
        })
    }

    pub fn is_file(&self, file: &Path, ignored: bool) -> bool {
        self.is_in_output_folder(file, ignored)
            || self.is_leftover(file)
            || (ignored
                && names::is_leftover_if_ignored(&lower_name(file))
                && !self.is_personal(file))
    }

    pub fn is_in_output_folder(&self, file: &Path, ignored: bool) -> bool {
        let name = lower_name(file);
        up_to(file, self.root).skip(1).any(|folder| match self.share(folder, ignored) {
            Share::Nothing => false,
            Share::BuiltKinds => names::is_leftover_if_ignored(&name) && !self.is_personal(file),
            Share::AllButData => !names::is_data(&name) && !self.is_personal(file),
            Share::AllButPersonal => !self.is_personal(file),
            Share::AllButLooseWork => {
                file.parent() != Some(folder)
                    || !(names::is_source(&name)
                        || names::is_data(&name)
                        || names::is_personal(&name))
            }
            Share::All => true,
        })
    }

    /// Whether a file that has been moved away was output. Git no longer says if it was ignored.
    pub fn was_file(&self, file: &Path) -> bool {
        let is_output = |folder: &Path| {
            let name = lower_name(folder);
            names::is_dependency_folder(&name)
                || (names::is_usual_output_folder(&name) && !self.is_among_sources(folder))
        };
        up_to(file, self.root).skip(1).any(is_output) || self.is_leftover(file)
    }

    pub fn is_marked(&self, folder: &Path) -> bool {
        MARKS.into_iter().any(|mark| self.facts.entry(&folder.join(mark)).is_some())
    }

    fn is_personal(&self, file: &Path) -> bool {
        up_to(file, self.root).any(|it| names::is_personal(&lower_name(it)))
    }

    /// Whether the file is left over from running, building or editing.
    fn is_leftover(&self, file: &Path) -> bool {
        let name = lower_name(file);
        let start = |file: &Path| self.facts.bytes(file, 512).unwrap_or_default();
        let spelled = file.file_name().unwrap_or_default().to_string_lossy();
        // A backup is the only copy once its original is gone or empty.
        if let Some(original) = names::backed_up(&spelled) {
            return !start(&file.with_file_name(original)).is_empty();
        }
        match names::extension(&name) {
            // A model in Wavefront's format is text.
            "obj" => start(file).contains(&0),
            "a" => start(file).starts_with(b"!<"),
            "aux" | "toc" => self.facts.entry(&file.with_extension("tex")).is_some(),
            // A real core dump is known by its first bytes.
            _ => names::is_leftover(&name) && name != "core",
        }
    }

    fn share(&self, folder: &Path, ignored: bool) -> Share {
        let mut shares = self.shares.borrow_mut();
        *shares
            .entry((folder.to_owned(), ignored))
            .or_insert_with(|| self.find_share(folder, ignored))
    }

    fn find_share(&self, folder: &Path, ignored: bool) -> Share {
        let name = lower_name(folder);
        if names::is_dependency_folder(&name) || self.is_marked(folder) {
            return Share::All;
        }
        let is_ignored = folder.ancestors().any(|it| self.state(it) == Some(FileState::Ignored));
        let has = |folder: &Path, files: &str| {
            files.split(' ').any(|file| self.facts.entry(&folder.join(file)).is_some())
        };
        let has_manifest = || {
            let beside = folder.parent().unwrap_or(folder);
            MANIFESTS.iter().any(|(names, files)| listed(names, &name) && has(beside, files))
        };
        if !names::is_output_folder(&name) {
            return match () {
                _ if !is_ignored || !names::is_output_folder_if_ignored(&name) => Share::Nothing,
                _ if has_manifest() => Share::AllButLooseWork,
                _ if names::is_catch_all_folder(&name) => Share::BuiltKinds,
                _ if name.contains("cache") => Share::AllButPersonal,
                _ => Share::AllButData,
            };
        }
        let is_usual = names::is_usual_output_folder(&name);
        match () {
            _ if ignored && !is_ignored && self.holds_tracked_file(folder) => Share::Nothing,
            _ if ignored && is_usual && !names::is_catch_all_folder(&name) => Share::All,
            _ if !ignored && self.holds_tracked_file(folder) => Share::Nothing,
            _ if has(folder, BUILD_MARKS) || names::is_tools_own_folder(&name) => Share::All,
            _ if !ignored && (!is_usual || self.is_among_sources(folder)) => Share::Nothing,
            _ if !is_usual || has_manifest() => Share::AllButLooseWork,
            _ => Share::BuiltKinds,
        }
    }

    fn state(&self, path: &Path) -> Option<FileState> {
        self.states?.get(path).copied()
    }

    /// A hidden file such as `.gitkeep` is there only to keep the folder.
    fn holds_tracked_file(&self, folder: &Path) -> bool {
        let is_unversioned = |path: &Path| {
            matches!(self.state(path), Some(FileState::Untracked | FileState::Ignored))
        };
        self.states.is_some()
            && !folder.ancestors().any(is_unversioned)
            && self.facts.list(folder).into_iter().any(|(name, entry)| {
                entry == Entry::File
                    && !name.starts_with('.')
                    && !is_unversioned(&folder.join(name))
            })
    }

    fn is_among_sources(&self, folder: &Path) -> bool {
        let mut names = up_to(folder, self.root).skip(1).map(lower_name).peekable();
        names.peek().is_some_and(|parent| names::holds_packages(parent))
            || names.any(|name| names::is_source_folder(&name))
    }
}

/// The path and the folders above it that are inside `root`.
fn up_to<'p>(path: &'p Path, root: &Path) -> impl Iterator<Item = &'p Path> + use<'p> {
    path.ancestors().take(path.iter().count().saturating_sub(root.iter().count()))
}

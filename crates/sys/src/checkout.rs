//! What a `.git` file or folder says, read without running git.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files;

const MAX_POINTER_BYTES: usize = 8192;

/// A git work tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub root: PathBuf,
    git_folder: PathBuf,
    /// The git folder that all worktrees of the repository share.
    pub shared_folder: PathBuf,
}

impl Checkout {
    /// The work tree whose top is `root`.
    pub fn at(root: &Path) -> Option<Self> {
        Self::try_at(root).ok().flatten()
    }

    /// The same, with the error of looking for `.git` or its `HEAD`.
    pub fn try_at(root: &Path) -> std::io::Result<Option<Self>> {
        Self::open(root, owns_folder)
    }

    /// The work tree that git itself would use at `root`, also one that was moved or copied. Anyone
    /// can plant such a `.git` file, so this says what git would do, never whose project it is.
    pub fn used_by_git_at(root: &Path) -> std::io::Result<Option<Self>> {
        Self::open(root, |_| true)
    }

    fn open(root: &Path, accepts_pointer: fn(&Self) -> bool) -> std::io::Result<Option<Self>> {
        let dot_git = root.join(".git");
        let with =
            |(git_folder, shared_folder)| Self { root: root.to_owned(), git_folder, shared_folder };
        let found = match fs::metadata(&dot_git)?.is_dir() {
            true => Some(with((dot_git.clone(), dot_git))),
            false => follow_pointer(root, &dot_git).map(with).filter(accepts_pointer),
        };
        let Some(checkout) = found else { return Ok(None) };
        fs::metadata(checkout.own_file("HEAD"))?;
        Ok(Some(checkout))
    }

    pub fn branch(&self) -> Option<String> {
        let head = line(&self.git_folder.join("HEAD"))?;
        head.strip_prefix("ref: refs/heads/").map(str::to_owned)
    }

    /// The branch that a rebase is under way on.
    pub fn rebased(&self) -> Option<String> {
        let mut notes = ["rebase-merge", "rebase-apply"].into_iter();
        let head =
            notes.find_map(|folder| line(&self.git_folder.join(folder).join("head-name")))?;
        head.strip_prefix("refs/heads/").map(str::to_owned)
    }

    pub fn index_file(&self) -> PathBuf {
        self.own_file("index")
    }

    /// A file in the git folder of this worktree.
    pub fn own_file(&self, name: &str) -> PathBuf {
        self.git_folder.join(name)
    }

    /// The files that hold the repository's own settings. `None` if they may be elsewhere.
    pub fn settings_files(&self) -> Option<[PathBuf; 2]> {
        let is_redirected =
            self.git_folder == self.shared_folder && self.git_folder.join("commondir").exists();
        (!is_redirected)
            .then(|| [self.shared_folder.join("config"), self.git_folder.join("config.worktree")])
    }

    /// Whether `HEAD` is a placeholder, as it is where references are kept in a reftable.
    pub fn hides_branch(branch: &str) -> bool {
        branch == ".invalid"
    }
}

/// The git folder that a `.git` file names, and the shared one.
fn follow_pointer(root: &Path, pointer: &Path) -> Option<(PathBuf, PathBuf)> {
    let folder = root.join(line(pointer)?.strip_prefix("gitdir: ")?).canonicalize().ok()?;
    let shared = named_in(&folder, "commondir").unwrap_or_else(|| folder.clone());
    Some((folder, shared))
}

/// A planted `.git` file must not move a project's root, so it may not name another work tree's
/// folder.
fn owns_folder(Checkout { root, git_folder, shared_folder }: &Checkout) -> bool {
    if git_folder == shared_folder {
        return !git_folder.ends_with(".git");
    }
    let points_back = |root: PathBuf| named_in(git_folder, "gitdir") == Some(root.join(".git"));
    git_folder.starts_with(shared_folder) && root.canonicalize().is_ok_and(points_back)
}

/// The path that a file in a git folder holds.
fn named_in(folder: &Path, file: &str) -> Option<PathBuf> {
    folder.join(line(&folder.join(file))?).canonicalize().ok()
}

fn line(path: &Path) -> Option<String> {
    let text = String::from_utf8(files::read(path, MAX_POINTER_BYTES).ok()?).ok()?;
    Some(text.trim_end_matches(['\r', '\n']).to_owned())
}

/// `path` and the folders above it, up to the home if it is in there. Whatever holds a whole home
/// is no project or repository of that user's.
pub fn upwards<'a>(path: &'a Path, home: &'a Path) -> impl Iterator<Item = &'a Path> {
    let above_home = home.parent().filter(|_| path.starts_with(home));
    path.ancestors().take_while(move |folder| Some(*folder) != above_home)
}

/// The project's root in the main worktree, from which a path such as `../brain` is meant.
pub fn main_root(root: &Path) -> PathBuf {
    let in_main = || {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        let pointer = files::read_text(&top.join(".git"), 8192).ok()?;
        let own = files::resolved(&top.join(pointer.strip_prefix("gitdir: ")?.trim_end()));
        let shared = own.parent().filter(|it| it.ends_with(".git/worktrees"))?.parent()?;
        Some(shared.parent()?.join(root.strip_prefix(top).ok()?).components().collect())
    };
    in_main().unwrap_or_else(|| root.to_owned())
}

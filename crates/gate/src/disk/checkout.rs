//! What a `.git` file or folder says, read without running git.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use vetogate_records::files;

const MAX_POINTER_BYTES: usize = 8192;

/// A git work tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub root: PathBuf,
    git_folder: PathBuf,
    shared_folder: OnceCell<Option<PathBuf>>,
}

impl Checkout {
    /// The work tree whose top is `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_folder = if fs::metadata(&dot_git).ok()?.is_dir() {
            dot_git
        } else {
            root.join(line(&dot_git)?.strip_prefix("gitdir: ")?)
        };
        git_folder.join("HEAD").exists().then(|| Self {
            root: root.to_owned(),
            git_folder,
            shared_folder: OnceCell::new(),
        })
    }

    pub fn branch(&self) -> Option<String> {
        let head = line(&self.git_folder.join("HEAD"))?;
        head.strip_prefix("ref: refs/heads/").map(str::to_owned)
    }

    /// Whether `HEAD` is a placeholder, as it is where references are kept in a reftable.
    pub fn hides_branch(branch: &str) -> bool {
        branch == ".invalid"
    }

    /// The git folder that all worktrees of the repository share. A worktree counts only if the
    /// repository points back at it: a planted `.git` file must not move a project's root.
    pub fn shared_folder(&self) -> Option<&PathBuf> {
        self.shared_folder.get_or_init(|| self.find_shared_folder()).as_ref()
    }

    fn find_shared_folder(&self) -> Option<PathBuf> {
        let resolve =
            |name| self.git_folder.join(line(&self.git_folder.join(name))?).canonicalize().ok();
        let dot_git = self.root.join(".git");
        match resolve("commondir") {
            Some(shared) => {
                let registered = self.git_folder.canonicalize().ok()?.starts_with(&shared);
                (registered && resolve("gitdir")? == dot_git).then_some(shared)
            }
            None => (self.git_folder == dot_git).then_some(dot_git),
        }
    }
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

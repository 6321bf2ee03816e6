//! What the analysis and the policy may ask about the machine.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::{Caller, Subagent};

/// Questions about the machine. They are asked lazily, and asking changes nothing.
pub trait Facts {
    fn home(&self) -> &Path;

    /// A variable of the environment that the agent's commands inherit.
    fn variable(&self, name: &str) -> Option<String>;

    fn variable_names(&self) -> Vec<String>;

    /// What is at `path`, without following a link there.
    fn entry(&self, path: &Path) -> Option<Entry>;

    fn link_target(&self, path: &Path) -> Option<PathBuf>;

    /// The first `limit` bytes of a regular file. Never blocks on a pipe or a device.
    fn bytes(&self, path: &Path, limit: usize) -> Option<Vec<u8>>;

    /// The names in a folder, sorted.
    fn list(&self, folder: &Path) -> Vec<(String, Entry)>;

    /// The git work tree that holds `path`. Starts no program.
    fn repository(&self, path: &Path) -> Option<Repository>;

    /// All that differs from `HEAD` in the work tree at `root`, and all that is ignored.
    /// Untracked files are listed one by one, an ignored folder as one entry.
    /// Like the answers below, it is `None` when git cannot say.
    fn changes(&self, root: &Path) -> Option<Rc<[Change]>>;

    /// Every file in the index of the work tree at `root`, if that can be told without git.
    fn indexed(&self, _root: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    /// Whether the index is known, without running git, to hold the file's present bytes.
    fn is_in_index(&self, _path: &Path) -> bool {
        false
    }

    /// Whether the last commit is known to hold a file at this path.
    fn is_committed(&self, _path: &Path) -> bool {
        false
    }

    /// The lines that git prints for a question about the repository at `root`.
    fn git(&self, root: &Path, question: GitQuestion<'_>) -> Option<Vec<String>>;

    /// Whether this agent session made the file or folder, or found it clean and then edited it.
    fn is_agents_own(&self, path: &Path) -> bool;

    fn caller(&self) -> Caller {
        Caller::default()
    }

    fn subagents(&self) -> Vec<Subagent> {
        Vec::new()
    }

    /// Whether this agent session made the file, with nothing of anyone else's in it.
    fn is_agents_creation(&self, path: &Path) -> bool {
        self.is_agents_own(path)
    }

    /// Whether an earlier agent session made the file, and nobody has changed or approved it since.
    fn is_earlier_draft(&self, _path: &Path) -> bool {
        false
    }

    /// Whether a guarded file of the project at `root` is as a signer, a merge or a call that was
    /// let through left it.
    fn is_accounted_for(&self, _root: &Path, _path: &Path) -> bool {
        false
    }

    /// Whether this agent session has sent a browser to this machine, and nowhere else.
    fn browses_only_here(&self) -> bool {
        false
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
    Link,
    BlockDevice,
    /// A terminal, pipe, socket or the like.
    Special,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository {
    pub root: PathBuf,
    /// `None` on a detached `HEAD`.
    pub branch: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Absolute, with no slash at the end.
    pub path: PathBuf,
    pub state: FileState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileState {
    /// Git knows the file. `staged`: the index differs from `HEAD`; `unstaged`: the file differs
    /// from the index.
    Tracked {
        staged: bool,
        unstaged: bool,
    },
    /// The file is gone from the work tree, so it holds nothing to lose.
    Deleted,
    Conflicted,
    Untracked,
    Ignored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitQuestion<'a> {
    /// The values of a setting, such as `alias.co`. Empty if it is not set.
    Setting(&'a str),
    /// The commit that a name stands for. Empty if it names none.
    Commit(&'a str),
    /// The subject of each stash, newest first.
    Stashes,
    /// The files, from the top, that differ between a revision and `HEAD`, or across a range.
    Differing(&'a str),
    /// The id and subject of each commit that `of` holds and `without` does not, newest first. Each
    /// is a revision, or one of `--branches`, `--tags` and `--remotes=NAME`.
    Commits { of: &'a str, without: &'a str },
    /// The files, from the top, that commits change. The words are revisions, and those options
    /// of `git log` that only choose commits: `--all`, `--reflog`, `--no-walk`, `--max-count=N`.
    ChangedBy(&'a [String]),
    /// The short name of each local branch.
    Branches,
    /// The subjects of the commits on a local branch that no other branch, tag or remote branch
    /// holds, nor the revision `kept`. The branches that are `gone` hold nothing.
    CommitsOnlyOn { branch: &'a str, kept: Option<&'a str>, gone: &'a [String] },
}

/// The largest script, task file or settings file that is read.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

impl dyn Facts + '_ {
    /// The files that a commit would take.
    pub fn to_commit(&self, root: &Path, with_unstaged: bool) -> Vec<PathBuf> {
        let is_taken = |change: &&Change| matches!(change.state, FileState::Tracked { staged, .. } if staged || with_unstaged);
        let changes = self.changes(root).unwrap_or_default();
        changes.iter().filter(is_taken).map(|change| change.path.clone()).collect()
    }

    /// The text of a regular file of at most [`MAX_TEXT_BYTES`].
    pub fn text(&self, path: &Path) -> Option<String> {
        let bytes = self.bytes(path, MAX_TEXT_BYTES + 1)?;
        (bytes.len() <= MAX_TEXT_BYTES).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }
}

//! All that one snapshot holds.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::git::{History, Worktree};
use crate::tree::Node;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    /// The project's folder at the time. Empty outside projects.
    #[serde(with = "crate::any_path")]
    pub project: PathBuf,
    /// If not, it says nothing about whatever it does not list.
    pub is_whole: bool,
    /// The project, and each of its worktrees that lies outside it.
    pub trees: Vec<Root>,
    /// What a call named, inside the project or not.
    pub named: Vec<Root>,
    pub worktrees: Vec<Worktree>,
    pub histories: Vec<History>,
    /// The checkouts about which git could not be asked.
    pub unread: Vec<Root>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    #[serde(with = "crate::any_path")]
    pub path: PathBuf,
    /// `None` if nothing was there.
    pub node: Option<Node>,
}

impl State {
    /// Points every path at the project's present folder.
    pub fn moved_to(mut self, project: &Path) -> Self {
        let old = std::mem::replace(&mut self.project, project.to_owned());
        if old == project || old.as_os_str().is_empty() {
            return self;
        }
        let roots = self.trees.iter_mut().chain(&mut self.named).chain(&mut self.unread);
        let own = self.worktrees.iter_mut();
        let paths = (roots.map(|it| &mut it.path))
            .chain(own.flat_map(|it| [&mut it.root, &mut it.git_folder, &mut it.shared_folder]))
            .chain(self.histories.iter_mut().map(|it| &mut it.shared_folder));
        for path in paths {
            if let Ok(inside) = path.strip_prefix(&old) {
                *path = project.join(inside).components().collect();
            }
        }
        self
    }

    /// The files of git's that are saved as they are.
    pub fn git_files(&self) -> impl Iterator<Item = Root> {
        let own = self.worktrees.iter().map(|it| (&it.git_folder, &it.files));
        let shared = self.histories.iter().map(|it| (&it.shared_folder, &it.files));
        own.chain(shared).flat_map(|(folder, files)| {
            files
                .iter()
                .map(|(name, node)| Root { path: folder.join(name), node: Some(node.clone()) })
        })
    }

    pub fn worktree(&self, root: &Path) -> Option<&Worktree> {
        self.worktrees.iter().find(|it| it.root == root)
    }

    /// The innermost checkout that holds a path.
    pub fn worktree_of(&self, path: &Path) -> Option<&Worktree> {
        let holding = self.worktrees.iter().filter(|it| path.starts_with(&it.root));
        holding.max_by_key(|it| it.root.as_os_str().len())
    }

    pub fn history(&self, shared_folder: &Path) -> Option<&History> {
        self.histories.iter().find(|it| it.shared_folder == shared_folder)
    }

    /// Whether the path is in one of its git folders.
    pub fn is_gits(&self, path: &Path) -> bool {
        self.histories.iter().any(|it| path.starts_with(&it.shared_folder))
    }

    pub fn stored_bytes(&self) -> u64 {
        let roots = if self.is_whole { &self.trees } else { &self.named };
        roots.iter().flat_map(|it| &it.node).map(|it| it.totals().stored_bytes).sum()
    }
}

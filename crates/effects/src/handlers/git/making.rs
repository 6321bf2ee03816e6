//! Commands that make or remove a whole work tree.

use std::path::{Path, PathBuf};

use super::command::GitCommand;
use super::push::is_remote;
use crate::git_plan::tree::{PlannedRepository, TreePlan};
use crate::planned::Planned;
use crate::{Entry, FileState, word};

impl GitCommand<'_, '_> {
    pub(super) fn init(&mut self) {
        let folder = self.args.operands().next().unwrap_or(".");
        let root = self.analysis.path(&self.process.cwd, folder);
        let is_repository =
            ["HEAD", ".git"].iter().any(|it| self.analysis.facts.entry(&root.join(it)).is_some())
                || self.analysis.facts.repository(&root).is_some_and(|it| it.root == root);
        if !is_repository {
            self.make(
                self.analysis.path(&self.process.cwd, folder),
                self.args.value("--initial-branch"),
                None,
            );
        }
    }

    pub(super) fn clone_repository(&mut self) {
        let operands = self.operands();
        let Some(address) = operands.first() else { return };
        let name = word::base_name(address.trim_end_matches("/.git")).trim_end_matches(".git");
        let name = name
            .rsplit(':')
            .next()
            .unwrap_or(name)
            .replace(word::UNKNOWN, &word::FRAGMENT.to_string());
        let folder = operands.get(1).copied().unwrap_or(&name);
        for setting in self.args.values("--config") {
            let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
            self.run_setting(key, value);
        }
        let origin = match is_remote(address) {
            true => {
                self.analysis.fetch(address);
                (*address).to_owned()
            }
            false => self
                .analysis
                .path(&self.process.cwd, address.trim_start_matches("file://"))
                .to_string_lossy()
                .into(),
        };
        if let Some(tree) = self.make_in_empty(folder, self.args.value("--branch"), None) {
            tree.settings.push(("remote.origin.url".to_owned(), origin));
        }
    }

    pub(super) fn worktree(&mut self) {
        match *self.operands().as_slice() {
            ["add", folder, ref start @ ..] => {
                let repository = self.repository();
                if let (Some(repository), Some(branch)) = (&repository, self.args.value("-B")) {
                    self.move_branch(repository, branch, start.first().copied().or(Some("HEAD")));
                }
                let branch = self.args.value("-b").or(self.args.value("-B"));
                self.make_in_empty(folder, branch, repository.and_then(|it| it.history));
            }
            ["move", _, folder] => self.analysis.make_folder(&self.process.cwd, folder),
            ["remove", folder] if self.args.has("--force") => self.remove_worktree(folder),
            _ => {}
        }
    }

    fn remove_worktree(&mut self, folder: &str) {
        let path = self.analysis.path(&self.process.cwd, folder);
        if !word::is_known(&path.to_string_lossy()) {
            return self.analysis.delete(&self.process.cwd, folder);
        }
        let registered = || self.registered_worktree(folder);
        let root = if self.analysis.entry(&path).is_some() { Some(path) } else { registered() };
        root.iter().for_each(|root| self.discard_tree(root));
    }

    /// Git also knows a worktree by the end of its path.
    fn registered_worktree(&self, name: &str) -> Option<PathBuf> {
        let (facts, registry) =
            (self.analysis.facts, self.repository()?.root.join(".git/worktrees"));
        facts.list(&registry).into_iter().find_map(|(id, _)| {
            let pointer = facts.text(&registry.join(id).join("gitdir"))?;
            Some(Path::new(pointer.trim_end()).parent()?.to_owned()).filter(|it| it.ends_with(name))
        })
    }

    /// Ignored files are left out: git removes those even when it is not forced to.
    pub(super) fn discard_tree(&mut self, root: &Path) {
        if let Some(tree) = self.tree_at(root) {
            self.discard(&tree, |it| !matches!(it.state, FileState::Deleted | FileState::Ignored));
        }
    }

    pub(super) fn tree_at(&self, root: &Path) -> Option<PlannedRepository> {
        self.repository_at(root).filter(|tree| tree.root == root)
    }

    /// Git refuses a folder that holds anything, and later commands then meet what was there.
    fn make_in_empty(
        &mut self,
        folder: &str,
        branch: Option<&str>,
        history: Option<PathBuf>,
    ) -> Option<&mut TreePlan> {
        let root = self.analysis.path(&self.process.cwd, folder);
        let is_free =
            self.analysis.entry(&root).is_none() || self.analysis.facts.list(&root).is_empty();
        is_free.then(|| self.make(root, branch, history))?
    }

    fn make(
        &mut self,
        root: PathBuf,
        branch: Option<&str>,
        history: Option<PathBuf>,
    ) -> Option<&mut TreePlan> {
        if self.analysis.entry(&root) != Some(Entry::Folder) {
            self.analysis.make_folder(&self.process.cwd, &root.to_string_lossy());
        }
        self.analysis.plan(&root, Planned::Folder);
        if !root.is_absolute() || self.analysis.mode.contained {
            return None;
        }
        let made =
            PlannedRepository { root: root.clone(), branch: branch.map(str::to_owned), history };
        let tree = self.analysis.git.trees.entry(root).or_default();
        tree.made = Some(made);
        Some(tree)
    }
}

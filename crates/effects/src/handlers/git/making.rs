//! Commands that make a whole work tree.

use std::path::PathBuf;

use super::command::GitCommand;
use super::push::is_remote;
use crate::git_plan::tree::{PlannedRepository, TreePlan};
use crate::planned::Planned;
use crate::{Entry, word};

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
            ["remove", folder] => self.remove_worktree(folder),
            _ => {}
        }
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

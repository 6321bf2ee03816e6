//! `git sparse-checkout`. In cone mode, git removes each tracked folder outside the cone with the
//! ignored files in it, unless it holds an untracked one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::clean::Folders;
use super::command::GitCommand;
use crate::git_plan::tree::PlannedRepository;
use crate::{Change, FileState, GitQuestion};

impl GitCommand<'_, '_> {
    pub(super) fn sparse_checkout(&mut self) {
        let operands = self.operands();
        let [command @ ("set" | "add" | "init" | "reapply" | "clean"), named @ ..] = &*operands
        else {
            return;
        };
        let Some(repository) = self.repository() else { return };
        let is_made = self.tree(&repository).is_some_and(|tree| tree.made.is_some());
        if is_made || self.is_dry_run() || self.args.has("--no-cone") {
            return;
        }
        let is_sparse = self.is_on("core.sparseCheckout");
        let has_cone = is_sparse && self.is_on("core.sparseCheckoutCone");
        let starts = !is_sparse && matches!(*command, "set" | "init");
        if !(has_cone || starts || self.args.has("--cone")) {
            return;
        }
        let folder = self.folder().to_string_lossy().into_owned();
        let mut cone: Vec<_> = named.iter().map(|it| self.analysis.path(&folder, it)).collect();
        if has_cone && *command != "set" {
            cone.extend(self.ask_paths(&repository, GitQuestion::SparseFolders));
        }
        self.remove_outside(&repository, &cone, *command == "clean");
    }

    fn remove_outside(
        &mut self,
        repository: &PlannedRepository,
        cone: &[PathBuf],
        takes_untracked: bool,
    ) {
        let changes = self.analysis.changes_by_now(&repository.root).unwrap_or_default();
        // The cone also has the files that lie directly in the folders above its own.
        let is_outside = |folder: &&Path| {
            *folder != repository.root
                && !cone.iter().any(|it| it.starts_with(folder) || folder.starts_with(it))
        };
        let removed_with = |change: &Change| {
            change.path.ancestors().skip(1).take_while(is_outside).last().map(Path::to_owned)
        };
        let untracked = changes.iter().filter(|it| it.state == FileState::Untracked);
        let spared: BTreeSet<_> = untracked.filter_map(removed_with).collect();
        let mut folders = Folders::new(self.analysis.facts, &changes);
        let lost = changes.iter().filter(|change| {
            matches!(change.state, FileState::Ignored | FileState::Untracked)
                && removed_with(change).is_some_and(|folder| {
                    takes_untracked || !spared.contains(&folder) && folders.is_tracked(&folder)
                })
        });
        let lost = lost.map(|change| change.path.clone()).collect();
        self.discard_paths(lost);
    }
}

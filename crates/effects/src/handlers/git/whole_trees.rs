//! Removing a worktree or a submodule. Unless it is forced, git refuses one with changes that its
//! status shows. All else in it goes either way.

use std::path::{Path, PathBuf};

use super::command::GitCommand;
use super::settings::is_false;
use crate::git_plan::tree::PlannedRepository;
use crate::{Entry, FileState, Inquiry, MAX_TEXT_BYTES, hosts, word};

/// A folder with more entries is not compared with its namesake.
const MAX_COMPARED: usize = 64;

impl GitCommand<'_, '_> {
    pub(super) fn remove_worktree(&mut self, folder: &str) {
        let path = self.analysis.path(&self.process.cwd, folder);
        let roots = if word::is_known(&path.to_string_lossy()) {
            match self.analysis.entry(&path) {
                Some(_) => vec![path],
                // Git also knows a worktree by the end of its path.
                None => self.registered_worktrees(|root| root.ends_with(folder)),
            }
        } else if self.args.has("--force") {
            return self.analysis.delete(&self.process.cwd, folder);
        } else {
            let pattern = path.to_string_lossy().replace(word::is_hole, "*");
            self.registered_worktrees(|root| word::fits(&pattern, &root.to_string_lossy()))
        };
        let from = self.repository().map(|it| it.root);
        for tree in Vec::from_iter(roots.iter().filter_map(|root| self.tree_at(root))) {
            self.leave_head(&tree, None);
            self.discard_tree(&tree, from.as_deref().filter(|it| *it != tree.root));
            for module in self.submodules(&tree, &[], true) {
                self.discard_tree(&module, None);
            }
        }
    }

    pub(super) fn remove_submodule(&mut self, module: &PlannedRepository) {
        self.discard_tree(module, None);
        for inner in self.submodules(module, &[], true) {
            self.discard_tree(&inner, None);
        }
    }

    fn registered_worktrees(&self, is_meant: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let Some(repository) = self.repository() else { return Vec::new() };
        let (facts, registry) = (self.analysis.facts, repository.root.join(".git/worktrees"));
        let roots = facts.list(&registry).into_iter().filter_map(|(id, _)| {
            let pointer = facts.text(&registry.join(id).join("gitdir"))?;
            Some(Path::new(pointer.trim_end()).parent()?.to_owned())
        });
        roots.filter(|root| is_meant(root)).collect()
    }

    /// A worktree often gets copies of ignored files, such as `.env`, from the work tree `original`.
    fn discard_tree(&mut self, tree: &PlannedRepository, original: Option<&Path>) {
        let (facts, is_forced) = (self.analysis.facts, self.args.has("--force"));
        // All that a made tree holds, the call put there.
        if !is_forced && self.tree(tree).is_some_and(|it| it.made.is_some()) {
            return;
        }
        let changes = self.analysis.changes_by_now(&tree.root).unwrap_or_default();
        let takes_untracked = is_forced
            || changes.iter().any(|it| it.state == FileState::Untracked)
                && self.setting("status.showUntrackedFiles").is_some_and(|it| is_false(&it));
        let is_copy = |path: &Path| {
            let twin = original.zip(path.strip_prefix(&tree.root).ok());
            twin.is_some_and(|(root, name)| is_same(facts, path, &root.join(name), &mut 0))
        };
        let lost = changes.into_iter().filter(|change| match change.state {
            FileState::Deleted => false,
            FileState::Ignored => {
                facts.entry(&change.path) != Some(Entry::Link) && !is_copy(&change.path)
            }
            FileState::Hidden { .. } => !is_copy(&change.path),
            FileState::Untracked => takes_untracked,
            FileState::Tracked { .. } | FileState::Conflicted => is_forced,
        });
        // An agent's settings in a worktree hold only there, so with it they go as plain files. The
        // policy judges the removal of a whole worktree in that way.
        let settings = Vec::from_iter(hosts::ALL.iter().map(|host| tree.root.join(host.folder)));
        let mut lost = Vec::from_iter(lost.map(|change| change.path));
        if original.is_some()
            && lost.iter().any(|it| settings.iter().any(|dir| it.starts_with(dir)))
        {
            lost = vec![tree.root.clone()];
        }
        self.discard_paths(lost);
    }
}

/// Whether `twin` holds all that `path` does.
fn is_same(facts: &Inquiry<'_>, path: &Path, twin: &Path, compared: &mut usize) -> bool {
    *compared += 1;
    match (facts.entry(path), facts.entry(twin)) {
        _ if *compared > MAX_COMPARED => false,
        (Some(Entry::File), Some(Entry::File)) => {
            let bytes = |file| facts.bytes(file, MAX_TEXT_BYTES);
            bytes(path).is_some_and(|own| own.len() < MAX_TEXT_BYTES && Some(own) == bytes(twin))
        }
        (Some(Entry::Folder), Some(Entry::Folder)) => {
            let mut names = facts.list(path).into_iter().map(|(name, _)| name);
            names.all(|name| is_same(facts, &path.join(&name), &twin.join(&name), compared))
        }
        _ => false,
    }
}

//! The commands that reach into submodules.

use std::path::{Component, Path, PathBuf};

use super::command::GitCommand;
use super::repository::is_reset;
use super::settings::is_false;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::git_plan::tree::PlannedRepository;
use crate::stream::Stream;
use crate::{FileState, GitQuestion};

/// `git submodule foreach`.
pub fn for_each_submodule(
    analysis: &mut Analysis<'_>,
    args: &Args<'_>,
    process: &Process,
) -> Stream {
    let mut git = GitCommand { analysis, args, process };
    let mut roots = Vec::new();
    if let Some(repository) = git.repository() {
        roots = git.listed_submodules(&repository.root);
        if args.has("--recursive") {
            let nested = git.submodules(&repository, &[], true).into_iter().map(|it| it.root);
            roots.extend(Vec::from_iter(nested.filter(|root| !roots.contains(root))));
        }
    }
    // One that the call has yet to add holds no work, but a push from it is still a push.
    if roots.is_empty() {
        roots.push(analysis.path(&process.cwd, "submodule"));
    }
    for root in roots {
        let process = Process { cwd: root.to_string_lossy().into_owned(), ..process.clone() };
        match args.words_from_operand(0) {
            [script] => analysis.shell(script, &process, &[]),
            words => analysis.run(words, &process),
        };
    }
    Stream::unknown()
}

/// `git submodule deinit` and `git submodule update`.
pub fn update_submodules(
    analysis: &mut Analysis<'_>,
    args: &Args<'_>,
    process: &Process,
) -> Stream {
    let mut git = GitCommand { analysis, args, process };
    let repository = if args.has("--force") { git.repository_at_risk() } else { git.repository() };
    let Some(repository) = repository else { return Stream::unknown() };
    let removes = args.words.iter().any(|word| word == "deinit");
    for module in git.submodules(&repository, &git.operands(), args.has("--recursive")) {
        if removes {
            git.remove_submodule(&module);
            continue;
        }
        if args.has("--force") {
            git.discard(&module, is_reset);
        }
        if !args.has("--merge --rebase") {
            git.move_to_recorded(&module);
        }
    }
    Stream::unknown()
}

impl GitCommand<'_, '_> {
    /// Resets the submodules at these paths, or all, if an option or a setting says to recurse.
    pub(super) fn reset_submodules(&mut self, repository: &PlannedRepository, paths: &[&str]) {
        let modules = self.submodules(repository, paths, true);
        if modules.is_empty() || !self.recurses() {
            return;
        }
        for module in modules {
            self.discard(&module, is_reset);
            self.move_to_recorded(&module);
        }
    }

    fn recurses(&mut self) -> bool {
        if self.args.count("--recurse-submodules") > 0 {
            return !self.args.value("--recurse-submodules").is_some_and(is_false);
        }
        !self.args.has("--no-recurse-submodules") && self.is_on("submodule.recurse")
    }

    /// Checks out the commit that the outer repository records. Git is run there only if the
    /// submodule has commits to lose.
    fn move_to_recorded(&mut self, module: &PlannedRepository) {
        let outer = module.root.parent().and_then(|folder| self.repository_at(folder));
        let Some(outer) = outer.filter(|_| module.branch.is_none()) else { return };
        let unheld = self.ask(module, GitQuestion::LeftBehind { kept: &[] });
        if unheld.is_none_or(|commits| commits.is_empty()) {
            return;
        }
        // An update goes by the index, and a reset by the last commit.
        let is_update = self.args.name == "git-submodule";
        let moved = self.changed_paths(&outer, |change| {
            change.path == module.root
                && matches!(change.state, FileState::Tracked { unstaged, .. } if unstaged || !is_update)
        });
        if !moved.is_empty() || self.args.has("--remote") {
            self.leave_head(module, None);
        }
    }

    /// The submodules that are checked out at these paths, or anywhere.
    pub(super) fn submodules(
        &mut self,
        repository: &PlannedRepository,
        paths: &[&str],
        with_nested: bool,
    ) -> Vec<PlannedRepository> {
        let (mut ahead, mut found) = (self.listed_submodules(&repository.root), Vec::new());
        if !ahead.is_empty() {
            let paths = self.pathspec(repository, paths, &repository.root);
            ahead.retain(|root| paths.matches(root));
        }
        // Links could lead round in a circle, so each submodule is paid for.
        while let Some(root) = ahead.pop().filter(|_| self.analysis.spend(64)) {
            let Some(module) = self.tree_at(&root) else { continue };
            if with_nested {
                ahead.extend(self.listed_submodules(&root));
            }
            found.push(module);
        }
        found
    }

    fn listed_submodules(&self, root: &Path) -> Vec<PathBuf> {
        let text = self.analysis.facts.text(&root.join(".gitmodules"));
        let settings = text.iter().flat_map(|it| it.lines()).filter_map(|it| it.split_once('='));
        let folders = settings.filter(|(key, _)| key.trim().eq_ignore_ascii_case("path"));
        let folders = folders.map(|(_, folder)| Path::new(folder.trim().trim_matches('"')));
        let is_inside = |it: &&Path| {
            it.file_name().is_some() && it.components().all(|it| matches!(it, Component::Normal(_)))
        };
        folders.filter(is_inside).map(|folder| root.join(folder)).collect()
    }
}

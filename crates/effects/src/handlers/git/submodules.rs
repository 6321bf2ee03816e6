//! The commands that reach into submodules.

use std::path::PathBuf;

use super::command::GitCommand;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;

/// `git submodule foreach`.
pub fn for_each_submodule(
    analysis: &mut Analysis<'_>,
    args: &Args<'_>,
    process: &Process,
) -> Stream {
    let mut roots = GitCommand { analysis, args, process }.submodules(&[]);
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

/// `git submodule deinit --force` and `git submodule update --force`.
pub fn force_submodules(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let mut git = GitCommand { analysis, args, process };
    git.repository_at_risk();
    for root in git.submodules(&git.operands()) {
        if args.words.iter().any(|word| word == "deinit") {
            git.discard_tree(&root);
        } else if let Some(module) = git.tree_at(&root) {
            git.discard_tracked(&module);
        }
    }
    Stream::unknown()
}

impl GitCommand<'_, '_> {
    pub(super) fn submodules(&mut self, paths: &[&str]) -> Vec<PathBuf> {
        let Some(repository) = self.repository() else { return Vec::new() };
        let paths = self.pathspec(&repository, paths, &repository.root);
        let text = self.analysis.facts.text(&repository.root.join(".gitmodules"));
        let settings = text.iter().flat_map(|it| it.lines()).filter_map(|it| it.split_once('='));
        let folders = settings.filter(|(key, _)| key.trim() == "path");
        let roots =
            folders.map(|(_, folder)| repository.root.join(folder.trim().trim_matches('"')));
        roots.filter(|root| paths.matches(root)).collect()
    }
}

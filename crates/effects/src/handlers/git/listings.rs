//! Lists of files that git prints, as selections for the commands that they are piped to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::command::GitCommand;
use super::pathspec::magic;
use crate::analysis::Analysis;
use crate::stream::Stream;
use crate::{Dismiss, Entry, FileState, GitQuestion, Selection, Subset, word};

impl GitCommand<'_, '_> {
    pub(super) fn diff(&mut self) -> Stream {
        self.show();
        if !self.args.has("--name-only") {
            return Stream::unknown();
        }
        let (before, after) = self.args.split_at_dashes();
        let is_path = |word: &&str| {
            after.is_none()
                && (word.contains('*') || self.analysis.entry(&self.folder().join(word)).is_some())
        };
        let (mut paths, revisions): (Vec<_>, Vec<_>) = before.into_iter().partition(is_path);
        paths.extend(after.into_iter().flatten().map(String::as_str));
        let subset = match revisions.join("..") {
            _ if self.args.has("--diff-filter=U") => Subset::Conflicted,
            range if range.is_empty() || range == "HEAD" => Subset::Changed,
            range if word::is_known(&range) => Subset::Differing(range),
            _ => Subset::Tracked,
        };
        let Some(repository) = self.repository() else { return Stream::unknown() };
        self.listing(
            Selection { subset: Some(subset), ..Selection::tracked(repository.root) },
            &paths,
        )
    }

    pub(super) fn ls_files(&mut self) -> Stream {
        let others = self.args.has("--others");
        if self.args.has("--stage --unmerged --deleted --format --eol -t -v")
            || self.repository().is_none()
        {
            return Stream::unknown();
        }
        let subset = match (others, self.args.has("--cached --modified")) {
            (true, true) => None,
            (true, false) if self.args.has("--ignored") => Some(Subset::Ignored),
            (true, false) => Some(Subset::Untracked),
            _ if self.args.has("--modified") && !self.args.has("--cached") => Some(Subset::Changed),
            _ => Some(Subset::Tracked),
        };
        let skips_ignored =
            !others || (self.args.has("--exclude-standard") && !self.args.has("--ignored"));
        self.listing(
            Selection { subset, skips_ignored, ..Selection::tracked(self.folder()) },
            &self.operands(),
        )
    }

    fn listing(&mut self, all: Selection, paths: &[&str]) -> Stream {
        let selections = self.analysis.narrowed_by_pathspecs(all, &self.process.cwd, paths);
        let lines =
            selections.into_iter().map(|it| Stream::line(&self.analysis.selection_word(it)));
        lines.reduce(Stream::followed_by).unwrap_or_else(Stream::unknown)
    }
}

impl Analysis<'_> {
    /// One selection for each pathspec. A glob is widened to its folder and its last name.
    pub(crate) fn narrowed_by_pathspecs(
        &self,
        mut all: Selection,
        cwd: &str,
        words: &[&str],
    ) -> Vec<Selection> {
        let (excluded, included): (Vec<_>, Vec<_>) =
            words.iter().map(|word| magic(word)).partition(|(magic, _)| magic.contains(&"exclude"));
        for (_, pattern) in excluded {
            all = all.with_glob(&format!("!{pattern}"));
        }
        let narrowed = |(magic, pattern): &(Vec<&str>, &str)| {
            let path = self.path(cwd, pattern);
            if !magic.is_empty() && magic != &["glob"] || !word::is_known(pattern) {
                return all.clone();
            }
            if self.entry(&path) == Some(Entry::Folder) {
                return Selection { root: path, ..all.clone() };
            }
            let is_plain = |folder: &&Path| !folder.to_string_lossy().contains(['*', '?', '[']);
            let root = path.ancestors().skip(1).find(is_plain).unwrap_or(&all.root).to_owned();
            let max_depth = is_plain(&&*path).then_some(1);
            // A `*` at the end may go on into folders.
            let name = Some(word::base_name(pattern)).filter(|it| !it.ends_with('*'));
            let name = name
                .map(|it| it.rsplit_once('*').map_or(it.to_owned(), |(_, end)| format!("*{end}")));
            Selection { root, max_depth, names: name.into_iter().collect(), ..all.clone() }
        };
        if included.is_empty() {
            vec![all.clone()]
        } else {
            included.iter().map(narrowed).collect()
        }
    }

    /// Applies [`Selection::subset`] to the files that a walk has found.
    pub(crate) fn keep_subset(&self, files: &Selection, paths: &mut Vec<PathBuf>) {
        const WIDER: &str = "every file then counts as selected";
        let Some(subset) = &files.subset else { return };
        let Some(root) = self.facts.repository(&files.root).map(|it| it.root) else { return };
        let Some(changes) = self.facts.changes(&root).or_dismiss(WIDER) else { return };
        let shown = changes.iter().filter(|it| !matches!(it.state, FileState::Hidden { .. }));
        let states: BTreeMap<_, _> = shown.map(|it| (&*it.path, it.state)).collect();
        let differing: Option<BTreeSet<_>> = match subset {
            Subset::Differing(range) => self
                .facts
                .git(&root, GitQuestion::Differing(range))
                .or_dismiss(WIDER)
                .flatten()
                .map(|names| names.iter().map(|name| root.join(name)).collect()),
            _ => None,
        };
        paths.retain(|path| match (subset, path.ancestors().find_map(|it| states.get(it))) {
            (_, Some(FileState::Ignored)) => matches!(subset, Subset::Ignored | Subset::Untracked),
            (_, Some(FileState::Untracked)) => *subset == Subset::Untracked,
            (Subset::Conflicted, state) => state == Some(&FileState::Conflicted),
            (Subset::Untracked | Subset::Ignored, _) | (Subset::Changed, None) => false,
            (Subset::Differing(_), None) => differing.as_ref().is_none_or(|it| it.contains(path)),
            _ => true,
        });
    }
}

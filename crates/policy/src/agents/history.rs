//! Git commands that show or copy files which they do not name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vetogate_effects::{
    Change, Dismiss, Effect, Entry, FileSearch, FileState, GitQuestion, Run, ToolInput,
};
use vetogate_text::listed;

use super::git_words::{SUMMARIES, Shows, Words, everything};
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::matching::FileAccess;
use crate::sections::agent::PRIVATE_READ;

const EXPORTS: &str =
    "archive bundle checkout-index fast-export pack-objects range-diff unpack-file";

impl Judge<'_> {
    pub(super) fn git_history(&mut self, effect: &Effect, run: &Run) {
        let [git, command, ..] = run.operands.as_slice() else { return };
        if git != "git" || run.inert {
            return;
        }
        let is_relocated = run.words.iter().any(|it| it.starts_with("--work-tree"))
            || matches!(&self.call.tool_input, ToolInput::Shell { command, .. } if command.contains("GIT_WORK_TREE="));
        let folder = match (self.folder_of(effect), &self.layout.project) {
            // The analysis reports the work tree as the folder, which does not say which repository
            // is used.
            (_, Some(project)) if is_relocated => project.clone(),
            (folder, _) if folder.ends_with(".git") => {
                folder.parent().unwrap_or(&folder).to_owned()
            }
            (folder, _) => folder,
        };
        let mut words = self.git_words(run, command, &folder);
        if command == "clone" {
            let sources = words
                .paths
                .iter()
                .chain(&words.revisions)
                .map(|it| folder.join(it.trim_start_matches("file://")));
            for source in sources
                .filter(|it| it.ends_with(".git") || self.facts.entry(&it.join(".git")).is_some())
                .collect::<Vec<_>>()
            {
                self.in_repository(
                    effect,
                    &self.followed(&source),
                    &everything(),
                    &Words::default(),
                );
            }
        } else if is_relocated && listed("checkout read-tree reset restore switch", command) {
            // The files land in a folder that the policy does not know.
            self.in_repository(effect, &folder, &everything(), &words);
        } else if let Some(shows) = self.shown_by(command, &mut words, &folder) {
            self.in_repository(effect, &folder, &shows, &words);
        }
    }

    /// Copying `.git` copies every version of every file.
    pub(super) fn git_folder(&mut self, effect: &Effect, search: &FileSearch) {
        let files = &search.files;
        let holds_it = files.takes_name(".git")
            && !files.excluded_folders.iter().any(|name| name == ".git")
            && self.facts.entry(&files.root.join(".git")) == Some(Entry::Folder);
        if search.pattern.is_none()
            && files.containing.is_none()
            && files.subset.is_none()
            && (holds_it || files.root.iter().any(|it| it == ".git"))
        {
            self.in_repository(effect, &files.root, &everything(), &Words::default());
        }
    }

    fn git_words<'w>(&self, run: &'w Run, command: &str, folder: &Path) -> Words<'w> {
        let mut rest = run.words.iter().map(String::as_str).skip_while(|it| *it != command).skip(1);
        let (mut words, operands) =
            (Words::default(), BTreeSet::from_iter(run.operands.iter().map(String::as_str)));
        let is_number = |text: &&str| text.parse::<u32>().is_ok();
        while let Some(word) = rest.next() {
            let count = ["--max-count=", "-n", "-"]
                .iter()
                .filter_map(|it| word.strip_prefix(it))
                .find(is_number);
            match word {
                "--" => words.paths.extend(rest.by_ref()),
                "-n" => words.count = rest.next().filter(is_number),
                _ if count.is_some() => words.count = count,
                _ if word.starts_with('-') => {
                    words.options.push(word.split('=').next().unwrap_or(word))
                }
                // Otherwise it may be the value of an option.
                _ if operands.contains(word) && self.facts.entry(&folder.join(word)).is_some() => {
                    words.paths.push(word)
                }
                _ if word.starts_with(":!") || word.starts_with(":(") => words.paths.push(word),
                _ => words.revisions.push(word),
            }
        }
        words
    }

    fn shown_by<'w>(
        &self,
        command: &str,
        words: &mut Words<'w>,
        folder: &Path,
    ) -> Option<Shows<'w>> {
        let root = self.facts.repository(folder)?.root;
        let is_commit = |name: &str| {
            let commit = self.facts.git(&root, GitQuestion::Commit(name)).ok().flatten();
            name.contains("..")
                || name.ends_with("{tree}")
                || commit.is_some_and(|it| !it.is_empty())
        };
        // The analysis reports the file in `REVISION:PATH` as read.
        let objects = || {
            words
                .revisions
                .iter()
                .copied()
                .filter(|it| !it.contains(':') && !listed("blob commit tree tag", it))
        };
        let is_summary = words.has(SUMMARIES) && !words.has_patches();
        Some(match command {
            "diff" if is_summary || words.has("--no-index") => return None,
            "diff" if words.revisions.iter().any(|it| it.contains(':')) => everything(),
            "diff" => Shows::Differences(words.revisions.clone()),
            "diff-files" | "diff-index" if words.has_patches() => {
                Shows::Differences(words.revisions.clone())
            }
            "add" | "checkout" | "commit" | "reset" | "restore" if words.has("-p --patch") => {
                Shows::Differences(Vec::new())
            }
            "status" if words.has("-v -vv --verbose") => Shows::Differences(Vec::new()),
            "cat-file" if words.has("--batch --batch-command") => everything(),
            "cat-file" if words.has("-t -s -e") => return None,
            "cat-file" | "show" if !objects().all(is_commit) => {
                // An object's id does not say which file it is.
                words.paths.clear();
                everything()
            }
            "show" if is_summary || (!words.revisions.is_empty() && objects().next().is_none()) => {
                return None;
            }
            "show" if words.count.is_none() && words.is_plain() => Shows::Commits(
                ["--no-walk"].into_iter().chain(objects()).map(str::to_owned).collect(),
            ),
            "show" => words.walk(),
            "log" | "whatchanged" if words.has_patches() => words.walk(),
            "stash" if words.has_patches() && words.revisions == ["show"] => {
                Shows::Commits(["--no-walk", "stash"].map(str::to_owned).into())
            }
            "diff-tree" | "reflog" | "stash" if words.has_patches() => everything(),
            "format-patch" if words.revisions.is_empty() => words.walk(),
            "format-patch" => everything(),
            // Its first operand is the pattern. A search of the work tree is reported as one.
            "grep"
                if words.has("--cached")
                    || words
                        .revisions
                        .iter()
                        .skip(usize::from(!words.has("-e")))
                        .any(|it| is_commit(it)) =>
            {
                everything()
            }
            _ if listed(EXPORTS, command) => everything(),
            _ => return None,
        })
    }

    fn in_repository(
        &mut self,
        effect: &Effect,
        folder: &Path,
        shows: &Shows<'_>,
        words: &Words<'_>,
    ) {
        let Some(root) = self.facts.repository(folder).map(|it| it.root) else { return };
        let Some(files) =
            self.files_of(&root, shows).or_else(|| self.files_of(&root, &everything()))
        else {
            let what = "shows files from git, which cannot say whether they are private";
            return self.object_to(Hit::built_in(PRIVATE_READ, what), Some(effect));
        };
        for path in files.iter().filter(|path| words.selects(folder, &root, path)) {
            let file = self.layout.locate(path);
            let touch = Touch { effect, file: &file, access: FileAccess::Read, is_folder: false };
            if self.is_private(&file, false) {
                self.show_private(touch, "can show the private file {} from git");
            } else {
                self.show(touch);
            }
        }
    }

    fn files_of(&self, root: &Path, shows: &Shows<'_>) -> Option<BTreeSet<PathBuf>> {
        const DENIED: &str = "the caller then objects as if a private file were shown";
        let named = |question| {
            Some(
                self.facts
                    .git(root, question)
                    .or_dismiss(DENIED)??
                    .into_iter()
                    .map(|name| root.join(name)),
            )
        };
        match shows {
            Shows::Commits(selectors) => Some(named(GitQuestion::ChangedBy(selectors))?.collect()),
            Shows::Differences(revisions) => {
                let is_tracked =
                    |it: &&Change| !matches!(it.state, FileState::Untracked | FileState::Ignored);
                let mut files = BTreeSet::new();
                // Two commits are compared without the work tree.
                if revisions.len() < 2 && !revisions.iter().any(|it| it.contains("..")) {
                    files.extend(
                        self.facts
                            .changes(root)
                            .or_dismiss(DENIED)?
                            .iter()
                            .filter(is_tracked)
                            .map(|it| it.path.clone()),
                    );
                }
                for revision in revisions {
                    files.extend(named(GitQuestion::Differing(revision))?);
                }
                Some(files)
            }
        }
    }
}

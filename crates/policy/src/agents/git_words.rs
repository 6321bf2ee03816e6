//! What the words of a git command say about the commits and files that it shows.

use std::path::{Path, PathBuf};

use vetogate_effects::word;
use vetogate_text::listed;

const PATCHES: &str = "-p -u -c --cc --patch --patch-with-stat --patch-with-raw --unified --word-diff \
    --color-words --binary --dd --remerge-diff --diff-merges";
pub(super) const SUMMARIES: &str = "-s --no-patch --stat --numstat --shortstat --name-only --name-status --summary \
    --raw --dirstat --compact-summary --quiet";
/// Options that change how commits are shown, and not which.
const LAYOUTS: &str = "--oneline --format --pretty --color --no-color --decorate --graph --date \
    --abbrev-commit --stdout --no-ext-diff --color-moved --find-renames --ignore-all-space -M -C -b -w -m -r";
const EVERYTHING: [&str; 2] = ["--all", "--reflog"];

/// One git command's words after its name.
#[derive(Default)]
pub(super) struct Words<'w> {
    /// Without their values.
    pub options: Vec<&'w str>,
    pub revisions: Vec<&'w str>,
    pub paths: Vec<&'w str>,
    pub count: Option<&'w str>,
}

/// Which files a command can show.
pub(super) enum Shows<'w> {
    /// Those with uncommitted changes, and those that differ in these revisions.
    Differences(Vec<&'w str>),
    /// Those that the commits of this `git log` change.
    Commits(Vec<String>),
}

impl<'w> Words<'w> {
    pub(super) fn has(&self, options: &str) -> bool {
        self.options.iter().any(|option| listed(options, option))
    }

    pub(super) fn has_patches(&self) -> bool {
        let is_bundle =
            |it: &&str| !it.starts_with("--") && it.len() < 5 && it.contains(['p', 'U']);
        self.has(PATCHES) || self.options.iter().any(is_bundle)
    }

    /// Whether its revisions and its count alone say which commits it shows.
    pub(super) fn is_plain(&self) -> bool {
        let is_plain = |it: &&str| {
            [PATCHES, SUMMARIES, LAYOUTS].iter().any(|all| listed(all, it)) || it.starts_with("-U")
        };
        self.options.iter().all(is_plain) && self.revisions.iter().all(|it| word::is_known(it))
    }

    /// The commits that a walk visits. One that cannot be followed exactly may visit any.
    pub(super) fn walk(&self) -> Shows<'w> {
        if !self.is_plain() {
            return everything();
        }
        let limit = self
            .count
            .filter(|_| self.paths.is_empty())
            .map(|count| format!("--max-count={count}"));
        Shows::Commits(
            limit.into_iter().chain(self.revisions.iter().map(|&it| it.to_owned())).collect(),
        )
    }

    /// Whether the command's paths take in a file. `folder` is where it runs.
    pub(super) fn selects(&self, folder: &Path, root: &Path, file: &Path) -> bool {
        let fits = |pattern: &str| {
            let path = pattern
                .strip_prefix(":/")
                .map_or_else(|| folder.join(pattern), |rest| root.join(rest));
            let path: PathBuf = path.components().collect();
            file.ancestors().any(|it| word::fits(&path.to_string_lossy(), &it.to_string_lossy()))
        };
        let excluded =
            |path: &'w str| [":!", ":^", ":(exclude)"].iter().find_map(|it| path.strip_prefix(it));
        let is_unclear = |path: &str| {
            path.contains(['?', '[', '(']) || path.contains("..") || !word::is_known(path)
        };
        let mut taken = self.paths.iter().filter(|path| excluded(path).is_none()).peekable();
        (taken.peek().is_none() || taken.any(|path| is_unclear(path) || fits(path)))
            && !self.paths.iter().filter_map(|path| excluded(path)).any(fits)
    }
}

pub(super) fn everything<'w>() -> Shows<'w> {
    Shows::Commits(EVERYTHING.map(str::to_owned).into())
}

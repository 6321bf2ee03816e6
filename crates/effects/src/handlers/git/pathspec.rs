//! Reads the pathspecs of a git command.

use std::path::Path;

use super::command::GitCommand;
use crate::budget::text_bytes;
use crate::git_plan::pathspec::Pathspec;
use crate::git_plan::tree::PlannedRepository;
use crate::paths::LastLink;
use crate::{Content, word};

/// The magic words of a pathspec, and its pattern.
pub(super) fn magic(word: &str) -> (Vec<&str>, &str) {
    if let Some((words, pattern)) = word.strip_prefix(":(").and_then(|it| it.split_once(')')) {
        return (words.split(',').collect(), pattern);
    }
    let Some(rest) = word.strip_prefix(':') else { return (Vec::new(), word) };
    let pattern = rest.trim_start_matches(['/', '!', '^']);
    let signs = rest.strip_suffix(pattern).unwrap_or_default().chars();
    let words = signs.map(|sign| if sign == '/' { "top" } else { "exclude" });
    (words.collect(), pattern.strip_prefix(':').unwrap_or(pattern))
}

impl GitCommand<'_, '_> {
    /// Without a word that includes something, all in `default` is included.
    pub(super) fn pathspec(
        &mut self,
        repository: &PlannedRepository,
        words: &[&str],
        default: &Path,
    ) -> Pathspec {
        let (mut pathspec, mut includes) = (Pathspec::default(), false);
        let folder = self.folder();
        let listed = self.args.has("--pathspec-from-file").then(word::unknown);
        for word in words.iter().copied().chain(listed.as_deref()) {
            let (magic, pattern) = magic(word);
            let has = |name| magic.contains(&name);
            includes |= !has("exclude");
            if let Some(files) = self.analysis.selection(word).cloned() {
                let paths = self.analysis.select(&files, |_| true);
                paths.iter().for_each(|path| pathspec.included.add(path, true, false));
                continue;
            }
            let start = if has("top") { &repository.root } else { &folder }.to_string_lossy();
            let path = self.analysis.target(&start, pattern, LastLink::Kept).path;
            if !has("exclude") {
                pathspec.included.add(&path, has("literal"), has("icase"));
                pathspec.named.extend(path.is_absolute().then_some(path));
            } else if word::is_known(pattern) {
                pathspec.excluded.add(&path, has("literal"), has("icase"));
            }
        }
        // Each path is kept a few times, and each glob may be tried on each path.
        self.analysis.hold(
            pathspec.included.paths.iter().map(|it| 3 * text_bytes(it.as_os_str().len())).sum(),
        );
        if !self.analysis.spend(pathspec.cost() * pathspec.included.paths.len() / 256) {
            return Pathspec::default();
        }
        if !includes {
            pathspec.included.paths.insert(default.to_owned());
        }
        pathspec
    }

    /// Records an edit of each named path, so that a protected one stops the call even if it would
    /// not change.
    pub(super) fn edit_named(&mut self, pathspec: &Pathspec) {
        for path in &pathspec.named {
            self.analysis.write("/", &path.to_string_lossy(), Content::Edited);
        }
    }
}

//! Pathspecs, as `gitglossary` defines them. What cannot be told matches.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Git;
use super::repository::Repository;
use crate::budget::text_bytes;
use crate::paths::LastLink;
use crate::{Content, word};

#[derive(Debug, Clone, Default)]
pub(super) struct Pathspec {
    included: Patterns,
    excluded: Patterns,
    /// The paths that the command spells out, globs among them.
    pub named: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, Default)]
struct Patterns {
    paths: BTreeSet<PathBuf>,
    globs: Vec<Glob>,
}

#[derive(Debug, Clone)]
struct Glob {
    folder: PathBuf,
    pattern: String,
    ignores_case: bool,
}

impl Pathspec {
    pub fn matches(&self, path: &Path) -> bool {
        self.included.matches(path) && !self.excluded.matches(path)
    }

    /// The work of matching one file.
    pub fn cost(&self) -> usize {
        1 + 8 * (self.included.globs.len() + self.excluded.globs.len())
    }

    /// The files and folders that it takes in whole.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.included.paths.iter()
    }

    pub fn has_patterns(&self) -> bool {
        !self.included.globs.is_empty() || !self.excluded.paths.is_empty()
    }
}

impl Patterns {
    fn matches(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.paths.contains(it))
            || self.globs.iter().any(|glob| glob.matches(path))
    }

    fn add(&mut self, path: &Path, is_literal: bool, ignores_case: bool) {
        let is_plain = |folder: &&Path| {
            let text = folder.to_string_lossy();
            word::is_known(&text) && (is_literal || !text.contains(['*', '?', '[']))
        };
        self.paths.insert(path.to_owned());
        let folder = path.ancestors().find(is_plain).filter(|it| it.is_absolute() && !ignores_case);
        let folder = folder.unwrap_or(Path::new("/"));
        if folder != path {
            let rest = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
            let pattern = rest.replace(word::is_hole, "*").replace("**/", "*");
            let pattern = flat(&pattern, ignores_case).replace('{', "\\{");
            self.globs.push(Glob { folder: folder.to_owned(), pattern, ignores_case });
        }
    }
}

impl Glob {
    fn matches(&self, path: &Path) -> bool {
        path.ancestors().map_while(|it| it.strip_prefix(&self.folder).ok()).any(|rest| {
            fast_glob::glob_match(&self.pattern, flat(&rest.to_string_lossy(), self.ignores_case))
        })
    }
}

/// Hides the slashes, which a `*` in a pathspec does not stop at.
fn flat(text: &str, ignores_case: bool) -> String {
    let text = text.replace('/', "\u{1}");
    if ignores_case { text.to_lowercase() } else { text }
}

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

impl Git<'_, '_> {
    /// Without a word that includes something, all in `default` is included.
    pub(super) fn pathspec(
        &mut self,
        repository: &Repository,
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

    /// A protected path that the command names stops it, whether or not a byte would change.
    pub(super) fn edit_named(&mut self, pathspec: &Pathspec) {
        for path in &pathspec.named {
            self.analysis.write("/", &path.to_string_lossy(), Content::Edited);
        }
    }
}

//! Path patterns, with the meaning that they have in `.gitignore`.

use std::borrow::Cow;

use crate::layout::Located;

/// Whether the patterns take in the path. The last one that matches decides, and nothing can be
/// taken back out of a folder that is itself matched.
pub(crate) fn matches<'a>(
    patterns: impl Iterator<Item = &'a str> + Clone,
    path: &Located,
    is_folder: bool,
) -> bool {
    let text = path.comparable.as_str();
    let folders = path.slashes.iter().map(|&end| (end, true));
    let relevant = patterns.map(|pattern| Pattern::read(pattern, path));
    if !relevant.clone().flatten().any(|pattern| pattern.may_match(text)) {
        return false;
    }
    folders.chain([(text.len(), is_folder)]).any(|(end, is_folder)| {
        let matching = relevant.clone().flatten().filter(|it| it.matches(text, end, is_folder));
        matching.last().is_some_and(|pattern| !pattern.negated)
    })
}

struct Pattern<'a> {
    glob: Cow<'a, str>,
    negated: bool,
    only_folders: bool,
    /// The glob is for a name at any depth.
    floats: bool,
    /// Where the part of the path that the glob speaks of starts.
    start: usize,
}

impl<'a> Pattern<'a> {
    /// `None` if the pattern is anchored in a folder that does not hold the path.
    fn read(pattern: &'a str, path: &Located) -> Option<Self> {
        let (negated, glob) = pattern.strip_prefix('!').map_or((false, pattern), |it| (true, it));
        let (only_folders, glob) = glob.strip_suffix('/').map_or((false, glob), |it| (true, it));
        let floats = !glob.as_bytes().contains(&b'/');
        let (glob, start) = if let Some(glob) = glob.strip_prefix("~/") {
            (glob, path.below_home?)
        } else if let Some(glob) = glob.strip_prefix('/') {
            (glob, path.below_project.unwrap_or(1))
        } else if floats || glob.starts_with("**/") {
            (glob, path.below_project.unwrap_or(1))
        } else {
            (glob, path.below_project?)
        };
        let glob = if path.ignores_case { glob.to_lowercase().into() } else { glob.into() };
        Some(Self { glob, negated, only_folders, floats, start })
    }

    /// A quick test that spares most patterns the glob matching: the path holds the first name.
    fn may_match(&self, text: &str) -> bool {
        let glob = self.glob.trim_start_matches(['*', '/']);
        let plain = glob.bytes().take_while(|byte| !b"*?[\\/".contains(byte)).count();
        text.contains(glob.get(..plain).unwrap_or_default())
    }

    fn matches(&self, text: &str, end: usize, is_folder: bool) -> bool {
        let Some(part) = text.get(self.start..end).filter(|part| !part.is_empty()) else {
            return false;
        };
        let part = if self.floats { part.rsplit('/').next().unwrap_or(part) } else { part };
        (is_folder || !self.only_folders) && fast_glob::glob_match(&*self.glob, part)
    }
}

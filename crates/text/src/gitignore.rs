//! Path patterns, with the meaning that they have in `.gitignore`.

use std::borrow::Cow;

#[derive(Debug, Clone)]
pub struct Pattern<'a> {
    /// Without the leading `!` and the slashes at its ends.
    pub glob: Cow<'a, str>,
    pub anchoring: Anchoring,
    /// How many leading bytes of a path to skip: the folder that the pattern applies in.
    pub start: usize,
    negated: bool,
    only_folders: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchoring {
    /// `name` matches at any depth.
    None,
    /// `folder/name`
    InnerSlash,
    /// `/name`
    LeadingSlash,
}

impl<'a> Pattern<'a> {
    pub fn new(line: &'a str) -> Self {
        let (negated, glob) = line.strip_prefix('!').map_or((false, line), |it| (true, it));
        let (only_folders, glob) = glob.strip_suffix('/').map_or((false, glob), |it| (true, it));
        let (anchoring, glob) = match glob.strip_prefix('/') {
            Some(glob) => (Anchoring::LeadingSlash, glob),
            None if glob.as_bytes().contains(&b'/') => (Anchoring::InnerSlash, glob),
            None => (Anchoring::None, glob),
        };
        Self { glob: glob.into(), anchoring, start: 0, negated, only_folders }
    }

    /// Takes `prefix` off the glob, and returns whether it was there.
    pub fn strip_prefix(&mut self, prefix: &str) -> bool {
        let rest = match self.glob {
            Cow::Borrowed(glob) => glob.strip_prefix(prefix).map(Cow::from),
            Cow::Owned(ref glob) => glob.strip_prefix(prefix).map(|it| it.to_owned().into()),
        };
        rest.map(|rest| self.glob = rest).is_some()
    }

    /// A quick test that spares most patterns the glob matching: the path holds the first name.
    fn may_match(&self, path: &str) -> bool {
        let glob = self.glob.trim_start_matches(['*', '/']);
        let plain = glob.bytes().take_while(|byte| !b"*?[\\/".contains(byte)).count();
        path.contains(glob.get(..plain).unwrap_or_default())
    }

    fn matches(&self, path: &str, is_folder: bool) -> bool {
        let Some(mut part) = path.get(self.start..).filter(|part| !part.is_empty()) else {
            return false;
        };
        if self.anchoring == Anchoring::None {
            part = part.rsplit('/').next().unwrap_or(part);
        }
        (is_folder || !self.only_folders) && fast_glob::glob_match(&*self.glob, part)
    }
}

/// Whether the patterns include the path, as git decides it: the last one that matches counts, and
/// `!` cannot take anything back out of a folder that is itself included.
pub fn includes<'a>(
    patterns: impl Iterator<Item = Pattern<'a>> + Clone,
    path: &str,
    is_folder: bool,
) -> bool {
    patterns.clone().any(|pattern| pattern.may_match(path))
        && verdicts(patterns, path, is_folder).any(|is_included| is_included)
}

/// What the patterns say of the path itself, or else of the nearest folder above it, so that `!`
/// works inside an included folder too. `None` if no pattern matches.
pub fn nearest_match<'a>(
    patterns: impl Iterator<Item = Pattern<'a>> + Clone,
    path: &str,
    is_folder: bool,
) -> Option<bool> {
    verdicts(patterns, path, is_folder).next_back()
}

/// For each folder from the top, and then the path: whether the last pattern to match includes it.
fn verdicts<'a>(
    patterns: impl Iterator<Item = Pattern<'a>> + Clone,
    path: &str,
    is_folder: bool,
) -> impl DoubleEndedIterator<Item = bool> {
    let folders = path.match_indices('/').filter_map(|(end, _)| Some((path.get(..end)?, true)));
    folders.chain([(path, is_folder)]).filter_map(move |(path, is_folder)| {
        let last = patterns.clone().filter(|it| it.matches(path, is_folder)).last();
        last.map(|pattern| !pattern.negated)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(lines: &str) -> impl Iterator<Item = Pattern<'_>> + Clone {
        lines.split(' ').map(Pattern::new)
    }

    #[test]
    fn files_are_included_as_git_ignores_them() {
        for (lines, path, expected) in [
            ("*.log", "a/b/c.log", true),
            ("build", "a/build/c", true),
            ("/build", "a/build/c", false),
            ("a/*.log", "a/c.log", true),
            ("a/*.log", "a/b/c.log", false),
            ("a/*.log", "top/a/c.log", false),
            ("**/a/c", "top/a/c", true),
            ("build/", "build", false),
            ("build/", "build/c", true),
            ("*.log !keep.log", "keep.log", false),
            ("!keep.log *.log", "keep.log", true),
            ("a/* !a/keep", "a/keep", false),
            ("a/ !a/keep", "a/keep", true),
        ] {
            assert_eq!(includes(patterns(lines), path, false), expected, "{lines}: {path}");
        }
    }

    #[test]
    fn the_nearest_match_lets_a_file_out_of_an_included_folder() {
        let nearest = |path| nearest_match(patterns("a/ !a/keep"), path, false);
        assert_eq!(["a/keep", "a/other", "b"].map(nearest), [Some(false), Some(true), None]);
    }
}

//! The patterns of `gitignore`, as they hold in one folder.

use std::path::Path;

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;
use vetogate_effects::MAX_TEXT_BYTES;
use vetogate_sys::files;

/// One file's patterns, which outrank those of the files above it.
#[derive(Default)]
pub struct Ignores<'a> {
    patterns: Vec<Pattern>,
    /// The length of the name of the folder that they start from, with its slash.
    start: usize,
    above: Option<&'a Ignores<'a>>,
}

impl<'a> Ignores<'a> {
    /// These and the patterns in `file`, which hold below `folder`. `None` if it cannot be read.
    pub fn with(&'a self, file: &Path, folder: &[u8]) -> Option<Self> {
        let text = files::if_present(files::read(file, MAX_TEXT_BYTES)).ok()?.unwrap_or_default();
        let patterns = gix_ignore::parse(&text, false).map(|(pattern, ..)| pattern).collect();
        let ignores = Self { patterns, start: folder.len(), above: Some(self) };
        (text.len() < MAX_TEXT_BYTES).then_some(ignores)
    }

    /// `name` is from the top of the work tree.
    pub fn cover(&self, name: &[u8], is_folder: bool) -> bool {
        let own = name.get(self.start..).unwrap_or_default();
        let last_part = memchr::memrchr(b'/', own).map(|slash| slash + 1);
        let fits = |pattern: &&Pattern| {
            let (case, mode) = (Case::Sensitive, Mode::NO_MATCH_SLASH_LITERAL);
            pattern.matches_repo_relative_path(own.into(), last_part, Some(is_folder), case, mode)
        };
        match self.patterns.iter().rfind(fits) {
            Some(pattern) => !pattern.is_negative(),
            None => self.above.is_some_and(|above| above.cover(name, is_folder)),
        }
    }
}

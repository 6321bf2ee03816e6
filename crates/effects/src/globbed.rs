//! The words that patterns have expanded to.

use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum GlobMatch {
    Certain,
    /// The call may have removed the file, or may not have made it.
    Possible,
    /// The pattern itself, which stays if none of the possible files is there.
    Fallback,
}

#[derive(Debug, Default)]
pub(crate) struct Globbed(BTreeMap<Box<str>, GlobMatch>);

impl Globbed {
    pub fn insert(&mut self, word: &str, kind: GlobMatch) {
        self.0.insert(word.into(), kind);
    }

    pub fn get(&self, word: &str) -> Option<GlobMatch> {
        self.0.get(word).copied()
    }

    /// Whether the command may not be given this word after all.
    pub fn is_in_doubt(&self, word: &str) -> bool {
        self.get(word).is_some_and(|kind| kind != GlobMatch::Certain)
    }
}

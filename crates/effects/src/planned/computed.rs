//! The values that the holes in a computed name can take.

use std::collections::BTreeSet;
use std::path::PathBuf;

/// Nothing is looked up until a write needs it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Values {
    Sequence { first: i64, step: i64, last: i64, width: usize },
    Date { format: String, is_utc: bool },
    NamesIn(PathBuf),
}

#[derive(Default)]
pub(crate) struct Computed {
    /// With the hole that stands for them.
    pub values: BTreeSet<(char, Values)>,
    /// A script that tests whether a file is there is taken to spare it.
    pub tested: BTreeSet<PathBuf>,
}

impl Computed {
    pub fn note(&mut self, hole: char, values: Values) {
        self.values.insert((hole, values));
    }
}

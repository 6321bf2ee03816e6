//! The path that an effect lands on.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::word;

/// An absolute path without `.` or `..`, which may hold holes (see [`word`]).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// Where the effect lands, with symbolic links followed as the program would follow them.
    /// It starts with a hole when not even the root is known.
    pub path: PathBuf,
    /// The path before links were followed, where that differs. A `.env` that is a link is
    /// still a secret, so rules apply to both.
    pub spelled: Option<PathBuf>,
}

impl Target {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), spelled: None }
    }

    pub fn is_exact(&self) -> bool {
        word::is_known(&self.path.to_string_lossy())
    }

    /// The path itself if it is exact, else the deepest folder that is certain to hold it.
    pub fn known_part(&self) -> Option<&Path> {
        let mut ancestors = self.path.ancestors();
        ancestors.find(|path| path.is_absolute() && word::is_known(&path.to_string_lossy()))
    }

    /// Every name under which rules should look at this target.
    pub fn names(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(self.path.as_path()).chain(self.spelled.as_deref())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&word::display(&self.path.to_string_lossy()))
    }
}

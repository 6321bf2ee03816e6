//! From paths as people type them to paths as records keep them.

use std::path::{Path, PathBuf};

use vetogate_policy::sections::decisions::plan_path;
use vetogate_sys::files;
use vetogate_text::{paths, some_of};

use super::error::{RecordError, Result};

const MOST_NAMED: usize = 3;

/// Turns a path from the current folder into one from the project's root. It need not exist, and a
/// link at its end is not followed.
pub(super) fn from_root(root: &Path, typed: &Path) -> Result<String> {
    let mut path = PathBuf::new();
    for part in std::path::absolute(typed)?.components() {
        path = files::resolved(&path);
        paths::step(&mut path, part);
    }
    let inside = path.strip_prefix(root).ok().and_then(Path::to_str);
    inside.map(str::to_owned).ok_or_else(|| RecordError::OutsideProject(typed.to_owned()))
}

/// A plan's pattern for a file, a folder or a pattern that was typed in the current folder.
pub fn pattern_for(root: &Path, typed: &str) -> Result<String> {
    let path = from_root(root, Path::new(typed))?;
    let is_folder = typed.ends_with('/') || root.join(&path).is_dir();
    let pattern = if is_folder { format!("{path}/**") } else { path };
    plan_path(&pattern)
        .map_err(|why| RecordError::BadPattern { typed: typed.to_owned(), why: why.to_string() })
}

/// The first few paths, and how many more there are.
pub fn in_brief(paths: &[impl AsRef<str>]) -> String {
    some_of(paths, MOST_NAMED)
}

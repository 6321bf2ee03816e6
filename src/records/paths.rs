//! Paths as people type them, and as records keep them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use vetogate_policy::sections::decisions::plan_path;
use vetogate_sys::files;
use vetogate_text::{paths, some_of};

const MOST_NAMED: usize = 3;

/// A path as it was typed in the present folder, from the project's root. It need not exist, and
/// a link at its end is not followed.
pub fn from_root(root: &Path, typed: &Path) -> Result<String> {
    let mut path = PathBuf::new();
    for part in std::path::absolute(typed)?.components() {
        path = files::resolved(&path);
        paths::step(&mut path, part);
    }
    let inside = path.strip_prefix(root).ok().and_then(Path::to_str);
    Ok(inside.with_context(|| format!("{} is not in this project", typed.display()))?.to_owned())
}

/// What a plan calls a file, a folder or a pattern that was typed in the present folder.
pub fn pattern_for(root: &Path, typed: &str) -> Result<String> {
    let path = from_root(root, Path::new(typed))?;
    let is_folder = typed.ends_with('/') || root.join(&path).is_dir();
    let pattern = if is_folder { format!("{path}/**") } else { path };
    plan_path(&pattern).map_err(|why| anyhow!("`{typed}`: {why}"))
}

/// The path from the present folder, if it lies there or beside it.
pub fn as_typed(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let beside = || Some(Path::new("..").join(path.strip_prefix(here.parent()?).ok()?));
    let short = path.strip_prefix(&here).ok().map(Path::to_owned).or_else(beside);
    short.as_deref().unwrap_or(path).display().to_string()
}

pub fn in_brief(paths: &[impl AsRef<str>]) -> String {
    some_of(paths, MOST_NAMED)
}

//! Naming a path to a person.

use std::path::Path;

use vetogate_sys::System;

/// A path as a person would write it from the project.
pub fn short(path: &Path, project: Option<&Path>, system: &System) -> String {
    let in_project = project.and_then(|root| path.strip_prefix(root).ok()).map(Path::to_owned);
    let in_home = || Some(Path::new("~").join(path.strip_prefix(&system.home).ok()?));
    let path = in_project.or_else(in_home).unwrap_or_else(|| path.to_owned());
    vetogate_text::escape(&path.to_string_lossy()).to_string()
}

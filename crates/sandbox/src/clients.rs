//! The scripts in an agent client's own folder.

use std::path::{Path, PathBuf};

/// A client's settings may name a script that lies beside them, such as a status line.
const SCRIPTS: [&str; 6] = ["sh", "py", "js", "mjs", "ts", "rb"];

pub(crate) fn scripts_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let children = vetogate_sys::files::children(folder).unwrap_or_default().into_iter();
    children.filter(|it| it.extension().is_some_and(|kind| SCRIPTS.iter().any(|it| kind == *it)))
}

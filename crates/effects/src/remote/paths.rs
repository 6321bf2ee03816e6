//! Another host's paths, as a person reads them.

use crate::{Target, word};

/// The path from its `~` on. As a word, that was taken for a name in the working folder.
pub(super) fn from_home(path: &str) -> Option<&str> {
    path.get(path.rfind("/~/")? + 1..)
}

/// A path that starts in the unknown working folder is shown as it was written.
pub(super) fn shown(target: &Target) -> String {
    let path = target.spelled.as_ref().unwrap_or(&target.path).to_string_lossy();
    let path = from_home(&path).unwrap_or(&path);
    word::label(path.strip_prefix(word::UNKNOWN).map_or(path, |it| it.trim_start_matches('/')))
}

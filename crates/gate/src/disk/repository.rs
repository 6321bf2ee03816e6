//! About the repository that holds a project.

use std::path::{Path, PathBuf};

use super::{DiskFacts, index};

impl DiskFacts<'_> {
    /// The top of the work tree that holds `path`, and the way from there to it.
    pub fn top_of(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let top = self.checkout_of(path)?.root.clone();
        let within = path.strip_prefix(&top).ok()?.to_owned();
        Some((top, within))
    }

    /// Whether a look at every file of the work tree that holds `path` would keep a call waiting.
    pub(crate) fn is_large(&self, path: &Path) -> bool {
        self.checkout_of(path).is_some_and(|checkout| index::is_large(&checkout))
    }

    /// The work tree's own git folder, and the one that all work trees share.
    pub fn git_folders(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let checkout = self.checkout_of(path)?;
        let own = self.resolved(checkout.index_file().parent()?);
        Some((own, self.resolved(&checkout.shared_folder)))
    }
}

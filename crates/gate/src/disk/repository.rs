//! What the sandbox needs to know about the repository that holds a project.

use std::path::{Path, PathBuf};

use super::DiskFacts;

impl DiskFacts<'_> {
    /// The top of the work tree that holds `path`, and the way from there to it.
    pub fn top_of(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let top = self.checkout_of(path)?.root.clone();
        let within = path.strip_prefix(&top).ok()?.to_owned();
        Some((top, within))
    }

    /// The work tree's own git folder, and the one that all work trees share.
    pub fn git_folders(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let checkout = self.checkout_of(path)?;
        let own = self.resolved(checkout.index_file().parent()?);
        Some((own, self.resolved(&checkout.shared_folder)))
    }
}

//! What commits hold.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::DiskFacts;

/// The id of each file's blob.
pub type Tree = HashMap<PathBuf, String>;

impl DiskFacts<'_> {
    pub(crate) fn tree_at(&self, root: &Path, revision: &str) -> Option<Rc<Tree>> {
        self.trees.get(root.join(revision), || {
            let listing =
                self.git.output(root, &["ls-tree", "-r", "-z", "--end-of-options", revision])?;
            let entry = |line: &[u8]| {
                let mut halves = line.splitn(2, |&byte| byte == b'\t');
                let id = str::from_utf8(halves.next()?).ok()?.rsplit(' ').next()?;
                Some((root.join(OsStr::from_bytes(halves.next()?)), id.to_owned()))
            };
            Some(Rc::new(listing.split(|&byte| byte == 0).filter_map(entry).collect()))
        })
    }

    /// The file's content in the last commit.
    pub(crate) fn at_head(&self, root: &Path, path: &Path) -> Option<Rc<[u8]>> {
        self.git.output(root, &["cat-file", "blob", self.tree_at(root, "HEAD")?.get(path)?])
    }
}

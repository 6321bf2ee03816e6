//! What commits hold.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::Unknown;

use super::git::Git;

/// The id of each file's blob.
pub type Tree = HashMap<PathBuf, String>;

/// `None` if there is no such revision.
pub fn read(git: &Git<'_>, root: &Path, revision: &str) -> Result<Option<Rc<Tree>>, Unknown> {
    let listing = git.output_about(
        root,
        &[revision],
        &["ls-tree", "-r", "-z", "--end-of-options", revision],
    )?;
    let entry = |line: &[u8]| {
        let mut halves = line.splitn(2, |&byte| byte == b'\t');
        let id = str::from_utf8(halves.next()?).ok()?.rsplit(' ').next()?;
        Some((root.join(OsStr::from_bytes(halves.next()?)), id.to_owned()))
    };
    Ok(listing.map(|listing| Rc::new(listing.split(|&byte| byte == 0).filter_map(entry).collect())))
}

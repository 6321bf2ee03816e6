//! Files in the folder of a submodule that is not checked out. Git lists them nowhere, and neither
//! adds, stashes nor restores them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use vetogate_effects::FileState;
use vetogate_sys::{GitError, is_out_of_reach};

use crate::disk::git::Git;
use crate::disk::status::Record;

/// For an index that only git can read.
pub fn listed_by_git(git: &Git<'_>, root: &Path) -> Result<Vec<PathBuf>, GitError> {
    let listing = git.run(root, &["ls-files", "--stage", "-z"], b"")?;
    let folder = |line: &[u8]| {
        let name = line.strip_prefix(b"160000 ")?.splitn(2, |&byte| byte == b'\t').nth(1)?;
        Some(root.join(OsStr::from_bytes(name)))
    };
    Ok(listing.split(|&byte| byte == 0).filter_map(folder).collect())
}

/// What lies in the folder counts as ignored. A folder that cannot be listed stands for its files.
pub fn strays(folder: &Path) -> Vec<Record> {
    if fs::symlink_metadata(folder.join(".git")).is_ok() {
        return Vec::new();
    }
    let children = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let paths = match children {
        Ok(paths) => paths,
        Err(error) if is_out_of_reach(error.kind()) => Vec::new(),
        Err(_) => vec![folder.to_owned()],
    };
    paths.into_iter().map(|path| Record::new(path, FileState::Ignored, None)).collect()
}

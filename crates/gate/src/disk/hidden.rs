//! Edits in files that are marked `--assume-unchanged` or `--skip-worktree`, which git's status
//! leaves out.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use vetogate_effects::FileState;
use vetogate_sys::{GitError, hex, is_out_of_reach};

use super::filtered::Comparison;
use super::git::Git;
use super::index::{Entry, Stat};
use super::status::Record;

pub struct Marked {
    path: PathBuf,
    blob: String,
    seen: Option<Stat>,
    skips_worktree: bool,
}

impl Marked {
    pub fn of(root: &Path, entry: &Entry<'_>) -> Option<Self> {
        (entry.is_assumed_unchanged || entry.skips_worktree).then(|| Self {
            path: root.join(entry.name),
            blob: hex(entry.blob),
            seen: Some(entry.stat),
            skips_worktree: entry.skips_worktree,
        })
    }
}

/// For an index that only git can read.
pub fn marked_by_git(git: &Git<'_>, root: &Path) -> Result<Vec<Marked>, GitError> {
    let listing = git.run(root, &["ls-files", "-v", "--stage", "-z"], b"")?;
    let marked = |line: &[u8]| {
        let mut fields = line.splitn(5, |byte| b" \t".contains(byte));
        let &tag @ (b'S' | b's' | b'h') = fields.next()?.first()? else { return None };
        let blob = String::from_utf8_lossy(fields.nth(1)?).into_owned();
        let path = root.join(OsStr::from_bytes(fields.nth(1)?));
        Some(Marked { path, blob, seen: None, skips_worktree: tag != b'h' })
    };
    Ok(listing.split(|&byte| byte == 0).filter_map(marked).collect())
}

/// Git hashes only the files whose times and size leave it open.
pub fn edited(
    git: &Git<'_>,
    root: &Path,
    marked: Vec<Marked>,
    comparison: &mut Comparison,
) -> Result<Vec<Record>, GitError> {
    let (mut edited, mut open) = (Vec::new(), Vec::new());
    // A sparse checkout marks whole folders of files that are not there.
    let mut missing: Option<PathBuf> = None;
    for file in marked {
        if missing.as_ref().is_some_and(|folder| file.path.starts_with(folder)) {
            continue;
        }
        match fs::symlink_metadata(&file.path) {
            Err(error) if is_out_of_reach(error.kind()) => {
                let folders = file.path.ancestors().skip(1);
                missing = folders.take_while(|it| !it.exists()).last().map(Path::to_owned);
            }
            Err(_) => edited.push(file),
            Ok(now) if !now.is_file() => {}
            Ok(now) if file.seen.is_some_and(|it| it.has_other_size(&now)) => edited.push(file),
            Ok(_) if comparison.is_unchanged(&file.path, file.seen, &file.blob) => {}
            Ok(_) => open.push(file),
        }
    }
    let blobs = git.blobs_of(root, open.iter().map(|file| &*file.path))?;
    let differing = open.into_iter().zip(blobs).filter(|(file, blob)| file.blob != *blob);
    edited.extend(differing.map(|(file, _)| file));
    let record = |Marked { path, blob, skips_worktree, .. }| {
        Record::new(path, FileState::Hidden { skips_worktree }, Some(blob))
    };
    Ok(edited.into_iter().map(record).collect())
}

//! Telling from the files in a git folder whether git has anything new to say.

use std::path::{Path, PathBuf};

use rustix::fs::FileType;
use vetogate_sys::files;

use super::form::Fingerprint;
use crate::stamp::{Moment, Status};

/// What a checkout's git folder says of a merge, rebase or the like that is under way, and what
/// ties it to its repository. These are saved as the files that they are.
pub const OWN_FILES: [&str; 16] = [
    "AUTO_MERGE",
    "CHERRY_PICK_HEAD",
    "MERGE_AUTOSTASH",
    "MERGE_HEAD",
    "MERGE_MODE",
    "MERGE_MSG",
    "REBASE_HEAD",
    "REVERT_HEAD",
    "SQUASH_MSG",
    "commondir",
    "config.worktree",
    "gitdir",
    "info/sparse-checkout",
    "rebase-apply",
    "rebase-merge",
    "sequencer",
];
/// The same for a repository's settings.
pub const SHARED_FILES: [&str; 6] =
    ["config", "hooks", "info/attributes", "info/exclude", "objects/info/alternates", "shallow"];
/// Files that name commits which no ref may hold.
pub const UNNAMED_COMMITS: [&str; 6] = [
    "CHERRY_PICK_HEAD",
    "MERGE_AUTOSTASH",
    "MERGE_HEAD",
    "REBASE_HEAD",
    "rebase-apply/autostash",
    "rebase-merge/autostash",
];

pub fn of_refs(git_folder: &Path, shared_folder: &Path, began: Moment) -> Fingerprint {
    let own = ["HEAD", "reftable/tables.list"].map(|name| git_folder.join(name));
    let shared = ["packed-refs", "reftable/tables.list", "logs/refs/stash", "refs", "objects/pack"];
    fingerprint(own.into_iter().chain(shared.map(|name| shared_folder.join(name))).collect(), began)
}

pub fn of_index(git_folder: &Path, began: Moment) -> Fingerprint {
    fingerprint(vec![git_folder.join("index")], began)
}

fn fingerprint(mut ahead: Vec<PathBuf>, began: Moment) -> Fingerprint {
    let mut stamps = Vec::new();
    while let Some(path) = ahead.pop() {
        let Some(status) = files::if_present(Status::of(&path)).ok()? else { continue };
        if status.kind == FileType::Directory {
            ahead.extend(files::children(&path).ok()?);
        }
        stamps.push(Some(status.stamp).filter(|it| it.was_settled_at(began))?);
    }
    Some(files::name_for(stamps))
}

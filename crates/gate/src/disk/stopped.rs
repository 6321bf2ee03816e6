//! A merge, rebase, cherry-pick, revert or `am` that has stopped, and the work done by hand since.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vetogate_effects::{Change, FileState, GitQuestion, Unknown};
use vetogate_sys::{Checkout, is_out_of_reach};

use super::git::{Git, unknown};

/// Where git has the versions of a file that need no hand: what its own merge wrote, conflict
/// markers and all, and each side.
const VERSIONS: [&str; 8] = [
    "AUTO_MERGE",
    "HEAD",
    "MERGE_HEAD",
    "REBASE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD^",
    ":2",
    ":3",
];
/// Files that git writes as it stops, just before or after the files of the work tree.
const WRITTEN_AT_STOP: [&str; 2] = ["MERGE_MSG", "rebase-apply/patch-merge-index"];
const STOPPING_TAKES: Duration = Duration::from_secs(2);

/// The git commands that wait to be continued.
pub fn commands(git: &Git<'_>, checkout: &Checkout) -> Result<Vec<String>, Unknown> {
    let has = |name| checkout.own_file(name).exists();
    let has_ref = |name| match has("reftable") {
        true => names_commit(git, checkout, name),
        false => Ok(has(name)),
    };
    let is_am = has("rebase-apply/applying");
    let is_picking = has("sequencer") || has_ref("CHERRY_PICK_HEAD")? || has_ref("REVERT_HEAD")?;
    let all = [
        ("merge", has("MERGE_HEAD")),
        ("rebase", is_rebasing(checkout)),
        ("am", is_am),
        // Either one aborts the other.
        ("cherry-pick", is_picking),
        ("revert", is_picking),
    ];
    Ok(all.into_iter().filter(|(_, waits)| *waits).map(|(name, _)| name.to_owned()).collect())
}

pub fn is_rebasing(checkout: &Checkout) -> bool {
    ["rebase-merge", "rebase-apply/rebasing"].iter().any(|it| checkout.own_file(it).exists())
}

fn names_commit(git: &Git<'_>, checkout: &Checkout, name: &str) -> Result<bool, Unknown> {
    Ok(git.answer(&checkout.root, GitQuestion::Commit(name))?.is_some_and(|it| !it.is_empty()))
}

/// The changed files whose contents git could not make again.
pub fn edited_by_hand(
    git: &Git<'_>,
    checkout: &Checkout,
    changes: &[Change],
) -> Result<Vec<PathBuf>, Unknown> {
    let root = &checkout.root;
    let is_tracked = |it: &&Change| {
        matches!(it.state, FileState::Tracked { .. } | FileState::Conflicted)
            // A file that cannot be looked at stays, and hashing it then fails.
            && fs::symlink_metadata(&it.path)
                .map_or_else(|error| !is_out_of_reach(error.kind()), |it| it.is_file())
    };
    let files: Vec<_> = changes.iter().filter(is_tracked).collect();
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let present = git.blobs_of(root, files.iter().map(|it| &*it.path)).map_err(unknown(root))?;
    let mut names = String::new();
    for file in &files {
        // A name that cannot be put on a line is looked up as one that no file has.
        let name = file.path.strip_prefix(root).ok().and_then(Path::to_str);
        let name = name.filter(|it| !it.contains('\n')).unwrap_or(".git");
        names.extend([":0"].iter().chain(&VERSIONS).map(|version| format!("{version}:{name}\n")));
    }
    names.push_str("AUTO_MERGE\n");
    let look_up = ["cat-file", "--batch-check=%(objectname)"];
    let stored = git.run(root, &look_up, names.as_bytes()).map_err(unknown(root))?;
    let stored = String::from_utf8_lossy(&stored);
    let stored: Vec<_> = stored.lines().collect();
    let has_auto_merge = stored.last().is_some_and(|line| !line.ends_with(" missing"));
    let mut stored = stored.chunks(1 + VERSIONS.len());
    let mut edited = Vec::new();
    for (file, present) in files.into_iter().zip(present) {
        let (indexed, versions) = stored.next().and_then(<[_]>::split_first).unwrap_or((&"", &[]));
        // The index has the file as its filter stores it.
        let is_staged = matches!(file.state, FileState::Tracked { unstaged: false, .. });
        let is_gits = versions.contains(&if is_staged { indexed } else { &*present })
            || is_as_git_wrote_it(checkout, file, has_auto_merge);
        edited.extend((!is_gits).then(|| file.path.clone()));
    }
    Ok(edited)
}

/// Goes by the time where git keeps no copy of what it wrote: after `rerere`, and after `git am`
/// and the other merges that leave no `AUTO_MERGE`.
fn is_as_git_wrote_it(checkout: &Checkout, file: &Change, has_auto_merge: bool) -> bool {
    let time = |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok();
    let Some(written) = time(&file.path) else { return false };
    let is_near = |name: &str| {
        let apart = |stop| written.duration_since(stop).unwrap_or_else(|it| it.duration());
        time(&checkout.own_file(name)).is_some_and(|stop| apart(stop) < STOPPING_TAKES)
    };
    (file.state == FileState::Conflicted && is_near("MERGE_RR"))
        || (!has_auto_merge && WRITTEN_AT_STOP.into_iter().any(is_near))
}

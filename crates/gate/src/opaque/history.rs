//! What git itself has done to the work tree and to `HEAD`.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use vetogate_effects::{GitQuestion, Inquiry, MachineFacts};
use vetogate_sys::Checkout;

use crate::DiskFacts;
use crate::disk::blob_of;

/// What is in the git folder while a merge, a rebase or the like waits for its commit.
const UNDER_WAY: [&str; 5] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "rebase-merge"];
/// The commits and the tree that it takes files from.
const SOURCES: [&str; 4] = ["AUTO_MERGE", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"];
const LAST_LINE_BYTES: u64 = 4096;

/// Whether the file differs from `HEAD` only because git is in the middle of making a commit
/// out of other commits.
pub fn brought(facts: &DiskFacts<'_>, path: &Path) -> bool {
    let Some(checkout) = facts.checkout_of(path) else { return false };
    let has = |name: &&str| checkout.own_file(name).exists();
    let mut sources = Vec::new();
    if UNDER_WAY.iter().any(has) {
        sources.extend(SOURCES.into_iter().filter(has));
    }
    let last = moves(&checkout, reflog_end(&checkout).saturating_sub(LAST_LINE_BYTES)).pop();
    // A reset is how commits are squashed by hand.
    let undone = last.filter(|it| it.reason.starts_with("reset:") && it.from != it.to);
    sources.extend(undone.as_ref().map(|it| it.from.as_str()));

    let blob = blob_of(path, facts);
    let is_from = |source| {
        let tree = facts.tree_at(&checkout.root, source);
        tree.is_ok_and(|tree| tree.is_some_and(|tree| tree.get(path) == blob.as_ref()))
    };
    (blob.is_some() || facts.entry(path) == Ok(None)) && sources.into_iter().any(is_from)
}

/// The present length of the reflog of `HEAD`.
pub fn reflog_end(checkout: &Checkout) -> u64 {
    fs::metadata(checkout.own_file("logs/HEAD")).map_or(0, |log| log.len())
}

/// The files of the commits that were made here since `offset`, and not fetched, picked or merged.
pub fn committed_since(facts: &Inquiry<'_>, checkout: &Checkout, offset: u64) -> Vec<PathBuf> {
    let is_new =
        |it: &Move| it.reason.starts_with("commit:") || it.reason.starts_with("commit (amend):");
    let files = |it: Move| {
        facts
            .git(&checkout.root, GitQuestion::Differing(&format!("{}..{}", it.from, it.to)))
            .ok()?
    };
    let names = moves(checkout, offset).into_iter().filter(is_new).filter_map(files).flatten();
    names.map(|name| checkout.root.join(name)).collect()
}

struct Move {
    from: String,
    to: String,
    reason: String,
}

/// Each line is two ids, who and when, a tab and the reason.
fn moves(checkout: &Checkout, offset: u64) -> Vec<Move> {
    let mut bytes = Vec::new();
    let (log, start) = (checkout.own_file("logs/HEAD"), SeekFrom::Start(offset));
    if log.is_file() {
        let read = |mut log: File| log.seek(start).and_then(|_| log.read_to_end(&mut bytes));
        // An unreadable reflog counts as an empty one.
        let _ = File::open(log).and_then(read);
    }
    let parse = |line: &str| {
        let (ids, reason) = line.split_once('\t')?;
        let mut ids = ids.split(' ').map(str::to_owned);
        Some(Move { from: ids.next()?, to: ids.next()?, reason: reason.to_owned() })
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(parse).collect()
}

//! Reading and writing the index, as its differences from a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use vetogate_sys::{GitError, files};

use super::command::Repository;
use super::form::{Index, IndexEntry, Version};
use crate::tree::side_by_side;

/// The empty file, in a repository of SHA-1 and of SHA-256.
const EMPTY_BLOBS: [&str; 2] = [
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
];

/// The files of a commit, by their paths from the top.
pub type Listing = BTreeMap<OsString, Version>;

pub fn read_listing(git: Repository<'_>, commit: Option<&str>) -> Result<Listing, GitError> {
    let Some(commit) = commit else { return Ok(Listing::new()) };
    let output = git.run(&["ls-tree", "-r", "-z", "--full-tree", commit], b"")?;
    let entry = |(fields, name): (Vec<&str>, &OsStr)| match *fields {
        [mode, _, object] => Some((name.to_owned(), version(mode, object, "0"))),
        _ => None,
    };
    Ok(records(&output).filter_map(entry).collect())
}

pub fn read_index(
    git: Repository<'_>,
    commit: Option<&str>,
    committed: &Listing,
) -> Result<Index, GitError> {
    let output = git.run(&["ls-files", "--stage", "-v", "-z"], b"")?;
    let mut entries: Vec<(&OsStr, IndexEntry)> = Vec::new();
    for (fields, name) in records(&output) {
        let [tag, mode, object, stage] = *fields else { continue };
        let mut entry = entries.pop_if(|(last, _)| *last == name).unwrap_or_default().1;
        entry.versions.push(version(mode, object, stage));
        entry.assume_unchanged = tag.bytes().all(|letter| letter.is_ascii_lowercase());
        entry.skip_worktree = tag.eq_ignore_ascii_case("S");
        entries.push((name, entry));
    }
    let listed = committed.iter().map(|(name, version)| (name.as_os_str(), version));
    let differing = side_by_side(entries, listed).filter_map(|(name, entry, committed)| {
        let entry = entry.unwrap_or_default();
        let is_plain = !entry.assume_unchanged && !entry.skip_worktree;
        (!is_plain || !entry.versions.iter().eq(committed)).then(|| (name.to_owned(), entry))
    });
    let mut index: Index = differing.collect();
    mark_intents_to_add(git, commit, committed, &mut index)?;
    Ok(index)
}

/// After `git add -N` the index lists an empty file, which only a diff tells from a staged one.
fn mark_intents_to_add(
    git: Repository<'_>,
    commit: Option<&str>,
    committed: &Listing,
    index: &mut Index,
) -> Result<(), GitError> {
    let is_empty = |name: &OsString, entry: &IndexEntry| matches!(&*entry.versions, [only] if EMPTY_BLOBS.contains(&&*only.object) && committed.get(name) != Some(only));
    if !index.iter().any(|(name, entry)| is_empty(name, entry)) {
        return Ok(());
    }
    let base = match commit {
        Some(commit) => commit.to_owned(),
        None => git.lines(&["hash-object", "-t", "tree", "--stdin"], "")?.concat(),
    };
    let diff = ["diff-index", "--cached", "--ita-invisible-in-index", "--diff-filter=d"];
    let output = git.run(&[&diff[..], &["--name-only", "-z", &base]].concat(), b"")?;
    let staged: BTreeSet<_> = output.split(|&byte| byte == 0).collect();
    for (name, entry) in index.iter_mut().filter(|(name, entry)| is_empty(name, entry)) {
        entry.intent_to_add = !staged.contains(name.as_bytes());
    }
    Ok(())
}

/// Makes the index that of `HEAD` with these differences. `current` are those that it has now.
pub fn write_index(git: Repository<'_>, current: &Index, wanted: &Index) -> Result<(), GitError> {
    let options = git.without_filters()?;
    let options = Vec::from_iter(options.iter().map(String::as_str));
    let run = |command: &[&str], input: &[u8]| git.run(&[&options, command].concat(), input);
    let for_each = |command: &[&str], index: &Index, is_meant: fn(&IndexEntry) -> bool| {
        let names = index.iter().filter(|(_, entry)| is_meant(entry));
        let names: Vec<u8> = names.flat_map(|(it, _)| [it.as_bytes(), b"\0"].concat()).collect();
        if names.is_empty() { Ok(()) } else { run(command, &names).map(drop) }
    };
    let flag = |option| ["update-index", option, "-z", "--stdin"];
    for_each(&flag("--no-assume-unchanged"), current, |it| it.assume_unchanged)?;
    for_each(&flag("--no-skip-worktree"), current, |it| it.skip_worktree)?;
    let head = git.lines(&["rev-parse", "--quiet", "--verify", "HEAD"], "")?.pop();
    let reset = head.as_deref().map_or(vec!["--empty"], |commit| vec!["--reset", "-i", commit]);
    run(&[&["read-tree", "--no-recurse-submodules"], &*reset].concat(), b"")?;

    let mut lines = Vec::new();
    let mut add = |fields: String, name: &OsStr| {
        lines.extend([fields.as_bytes(), b"\t", name.as_bytes(), b"\0"].concat());
    };
    // Mode 0 removes a name. All go first, since a file may take the place of a folder.
    let no_object = "0".repeat(head.as_ref().map_or(0, String::len));
    wanted.keys().filter(|_| head.is_some()).for_each(|name| add(format!("0 {no_object}"), name));
    for (name, entry) in wanted.iter().filter(|(_, entry)| !entry.intent_to_add) {
        for Version { mode, object, stage } in &entry.versions {
            add(format!("{mode} {object} {stage}"), name);
        }
    }
    run(&["update-index", "-z", "--index-info"], &lines)?;
    add_intents(git, &options, wanted)?;
    for_each(&flag("--assume-unchanged"), wanted, |it| it.assume_unchanged)?;
    for_each(&flag("--skip-worktree"), wanted, |it| it.skip_worktree)
}

/// Only `git add -N` makes such an entry, and only for a file that is there. So it is run among
/// stand-ins.
fn add_intents(git: Repository<'_>, options: &[&str], wanted: &Index) -> Result<(), GitError> {
    let intents = Vec::from_iter(wanted.iter().filter(|(_, entry)| entry.intent_to_add));
    if intents.is_empty() {
        return Ok(());
    }
    let make = || {
        let folder = tempfile::tempdir()?;
        for (name, entry) in &intents {
            let path = folder.path().join(name);
            files::in_folder(&path, || match entry.versions.first().map(|it| &*it.mode) {
                Some("120000") => symlink("stand-in", &path),
                Some("100755") => files::open_private(&path, File::options().write(true))?
                    .set_permissions(Permissions::from_mode(0o700)),
                _ => fs::write(&path, ""),
            })?;
        }
        Ok(folder)
    };
    let folder = make().map_err(|error: io::Error| GitError::Failed(error.to_string()))?;
    let git = Repository { folder: folder.path(), ..git };
    git.run(&[options, &["add", "--intent-to-add", "--force", "--no-all", "."]].concat(), b"")
        .map(drop)
}

fn version(mode: &str, object: &str, stage: &str) -> Version {
    Version { mode: mode.to_owned(), object: object.to_owned(), stage: stage.to_owned() }
}

/// Records of fields, a tab and a name.
fn records(output: &[u8]) -> impl Iterator<Item = (Vec<&str>, &OsStr)> {
    output.split(|&byte| byte == 0).filter_map(|record| {
        let mut halves = record.splitn(2, |&byte| byte == b'\t');
        let fields = str::from_utf8(halves.next()?).ok()?.split(' ').collect();
        Some((fields, OsStr::from_bytes(halves.next()?)))
    })
}

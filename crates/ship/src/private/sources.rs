//! Lists the private files, and the authority files, which every agent may read.

use std::io;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use serde::{Deserialize, Serialize};
use vetogate_effects::hosts;
use vetogate_policy::{Policy, PolicyScope, Zone};
use vetogate_sys::FileError;

const NEVER_WRITTEN_BY_HAND: [&str; 3] = [".git", "node_modules", ".venv"];

#[derive(Serialize, Deserialize)]
pub(super) struct IndexedFile {
    /// From the project's root, or from `~`.
    pub name: String,
    /// Not serialized: the broker, which receives the index, cannot open private files.
    #[serde(skip)]
    pub path: PathBuf,
    pub size: u64,
    /// Otherwise it is an authority file.
    pub is_private: bool,
}

/// A private file that cannot be read is an error, since its passages would go unnoticed.
pub(super) fn sources(
    policy: &Policy,
    root: &Path,
    home: &Path,
) -> Result<Vec<IndexedFile>, FileError> {
    let patterns =
        PolicyScope::BOTH.into_iter().flat_map(|scope| policy.zone(Zone::Private, scope));
    let in_home = patterns.filter_map(|pattern| pattern.strip_prefix("~/")).map(|pattern| {
        let fixed = pattern.split('/').take_while(|part| !part.contains(['*', '?', '[']));
        fixed.collect::<PathBuf>()
    });
    let starts = in_home.map(|it| (home.join(&it), Path::new("~").join(it)));
    let mut found = Vec::new();
    for (folder, name) in starts.chain([(root.to_owned(), PathBuf::new())]) {
        if folder.exists() {
            add(policy, &folder, &name, &mut found)?;
        }
    }
    Ok(found)
}

/// Adds what is in `folder`, which the policy knows as `known_as`.
fn add(
    policy: &Policy,
    folder: &Path,
    known_as: &Path,
    found: &mut Vec<IndexedFile>,
) -> Result<(), FileError> {
    let is_wanted = |entry: &DirEntry| {
        // A host's worktrees are whole copies of the project.
        let with_worktrees = hosts::ALL.iter().filter(|host| !host.worktrees.is_empty());
        let mut skipped = with_worktrees.map(|host| host.folder).chain(NEVER_WRITTEN_BY_HAND);
        !skipped.any(|name| entry.file_name() == name)
    };
    let is_in_tier = policy.is_private(known_as, folder.is_dir());
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(is_wanted).sort_by_file_name(Ord::cmp);
    for entry in walk.build() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(ignore::Error::WithPath { path, .. })
                if !is_in_tier
                    && !policy.is_private(path.strip_prefix(folder).unwrap_or(&path), true) =>
            {
                continue;
            }
            Err(error) => return Err(FileError::on("read", folder)(io::Error::other(error))),
        };
        let path = entry.path();
        let relative: PathBuf =
            known_as.iter().chain(path.strip_prefix(folder).unwrap_or(path)).collect();
        if entry.path_is_symlink() && path.is_dir() {
            // The tier may be a link to a folder kept elsewhere. Links in that one are not followed.
            if !is_in_tier && entry.depth() > 0 && policy.is_private(&relative, true) {
                add(policy, path, &relative, found)?;
            }
            continue;
        }
        let name = relative.to_string_lossy().into_owned();
        let is_private = policy.is_private(&relative, false);
        let counts = is_private || policy.is_authority(&relative);
        if let Some(file) = counts.then(|| path.metadata().ok()).flatten().filter(|it| it.is_file())
        {
            found.push(IndexedFile { name, path: path.to_owned(), size: file.len(), is_private });
        }
    }
    Ok(())
}

//! What lies where another revision has a file that is not tracked here.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use vetogate_effects::{Entry, MachineFacts, Unknown};

use super::direct::Added;
use super::git::{Git, unknown};
use super::query;

const SUBMODULE_MODE: &str = ":160000";

/// The files and folders that checking out these files would replace with something else.
pub fn paths(
    git: &Git<'_>,
    facts: &dyn MachineFacts,
    root: &Path,
    added: Vec<Added>,
) -> Result<Vec<PathBuf>, Unknown> {
    let (mut found, mut files) = (Vec::new(), Vec::new());
    for Added { name, blob, is_submodule } in added {
        match first_obstacle(facts, root, &name)? {
            Some((path, Entry::File)) if path == root.join(name) => {
                files.push((path, blob));
            }
            Some((_, Entry::Folder)) if is_submodule => {}
            Some((path, Entry::File | Entry::Folder)) => found.push(path),
            _ => {}
        }
    }
    let blobs = git.blobs_of(root, files.iter().map(|(path, _)| &**path)).map_err(unknown(root))?;
    let differing = files.into_iter().zip(blobs).filter(|((_, theirs), own)| theirs != own);
    found.extend(differing.map(|((path, _), _)| path));
    Ok(found)
}

/// What is at the name, or in the place of a folder on the way to it.
fn first_obstacle(
    facts: &dyn MachineFacts,
    root: &Path,
    name: &Path,
) -> Result<Option<(PathBuf, Entry)>, Unknown> {
    let mut path = root.to_owned();
    for part in name {
        path.push(part);
        match facts.entry(&path)? {
            Some(Entry::Folder) => {}
            other => return Ok(other.map(|entry| (path, entry))),
        }
    }
    Ok(Some((path, Entry::Folder)))
}

/// `None` if there is no such revision. Like `git switch`, this takes a name that is no revision
/// for a remote's branch.
pub fn added_by(
    git: &Git<'_>,
    root: &Path,
    name: &str,
    is_forced: bool,
) -> Result<Option<Vec<Added>>, Unknown> {
    let Some(name) = query::revision(name) else { return Ok(None) };
    let added = |revision: &str| {
        let (diff, here) =
            if is_forced { ("diff-index", "--cached") } else { ("diff-tree", "HEAD") };
        let arguments = [diff, "-r", "-z", "--no-renames", "--diff-filter=D", revision, here, "--"];
        // Git resolves a whole id without looking for its object, which may not be fetched yet.
        let listing =
            git.output_about(root, &["HEAD", &format!("{revision}^{{tree}}")], &arguments);
        listing.map(|it| it.as_deref().map(parse_listing))
    };
    if let Some(listing) = added(name)? {
        return Ok(Some(listing));
    }
    let pattern = format!("refs/remotes/*/{name}");
    let remote = git.lines(root, &["for-each-ref", "--format=%(refname)", &pattern])?;
    remote.first().map_or(Ok(None), |branch| added(branch))
}

fn parse_listing(listing: &[u8]) -> Vec<Added> {
    let (mut parts, mut added) = (listing.split(|&byte| byte == 0), Vec::new());
    while let Some((fields, name)) = parts.next().zip(parts.next()) {
        let fields = String::from_utf8_lossy(fields);
        let [mode, _, blob, _, _] = *Vec::from_iter(fields.split(' ')) else { continue };
        let (name, blob) = (OsStr::from_bytes(name).into(), blob.to_owned());
        added.push(Added { name, blob, is_submodule: mode == SUBMODULE_MODE });
    }
    added
}

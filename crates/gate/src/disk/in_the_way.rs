//! What lies where another revision has a file that is not tracked here.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::{Entry, MachineFacts, Unknown};

use super::git::{Git, unknown};
use super::query;

const SUBMODULE_MODE: &str = ":160000";

/// The files and folders that checking out the revision would replace with something else. `None`
/// if there is no such revision.
pub fn paths(
    git: &Git<'_>,
    facts: &dyn MachineFacts,
    root: &Path,
    revision: &str,
    is_forced: bool,
) -> Result<Option<Vec<PathBuf>>, Unknown> {
    let Some(listing) = added_by(git, root, revision, is_forced)? else { return Ok(None) };
    let (mut found, mut files) = (Vec::new(), Vec::new());
    let mut parts = listing.split(|&byte| byte == 0);
    while let Some((fields, name)) = parts.next().zip(parts.next()) {
        let fields = String::from_utf8_lossy(fields);
        let [mode, _, blob, _, _] = *Vec::from_iter(fields.split(' ')) else { continue };
        let name = Path::new(OsStr::from_bytes(name));
        match first_obstacle(facts, root, name)? {
            Some((path, Entry::File)) if path == root.join(name) => {
                files.push((path, blob.to_owned()));
            }
            Some((_, Entry::Folder)) if mode == SUBMODULE_MODE => {}
            Some((path, Entry::File | Entry::Folder)) => found.push(path),
            _ => {}
        }
    }
    let blobs = git.blobs_of(root, files.iter().map(|(path, _)| &**path)).map_err(unknown(root))?;
    let differing = files.into_iter().zip(blobs).filter(|((_, theirs), own)| theirs != own);
    found.extend(differing.map(|((path, _), _)| path));
    Ok(Some(found))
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

/// Like `git switch`, this takes a name that is no revision for a remote's branch.
fn added_by(
    git: &Git<'_>,
    root: &Path,
    name: &str,
    is_forced: bool,
) -> Result<Option<Rc<[u8]>>, Unknown> {
    let Some(name) = query::revision(name) else { return Ok(None) };
    let added = |revision: &str| {
        let (diff, here) =
            if is_forced { ("diff-index", "--cached") } else { ("diff-tree", "HEAD") };
        let arguments = [diff, "-r", "-z", "--no-renames", "--diff-filter=D", revision, here, "--"];
        // Git resolves a whole id without looking for its object, which may not be fetched yet.
        git.output_about(root, &["HEAD", &format!("{revision}^{{tree}}")], &arguments)
    };
    if let Some(listing) = added(name)? {
        return Ok(Some(listing));
    }
    let pattern = format!("refs/remotes/*/{name}");
    let remote = git.lines(root, &["for-each-ref", "--format=%(refname)", &pattern])?;
    remote.first().map_or(Ok(None), |branch| added(branch))
}

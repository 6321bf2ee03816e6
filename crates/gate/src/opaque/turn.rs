//! Which guarded files changed in a turn in which a program ran that the hook cannot see into.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_effects::{Entry, FileState, Inquiry, MachineFacts, Selection};
use vetogate_policy::{Policy, Zone};
use vetogate_sys::Version;
use vetogate_sys::files::{self, Keep};

use super::history;
use crate::disk::blob_of;
use crate::{DiskFacts, Session};

const GONE: &str = "gone";

/// A session's watch over its projects. What it fails to store is not reported.
pub struct Watch<'a> {
    session: &'a Session,
    disk: &'a DiskFacts<'a>,
    /// Collects what could not be found out, since that may have hidden a change.
    pub facts: Inquiry<'a>,
}

/// Written before the first such program of a turn. The file's own time says when that was.
#[derive(Serialize, Deserialize)]
struct Began {
    version: Version,
    root: PathBuf,
    /// The length of the log of `HEAD`.
    history: u64,
}

pub struct Turn {
    pub root: PathBuf,
    history: u64,
    began: Moment,
}

/// The guarded files that no commit holds, by their content, as they were last seen.
#[derive(Default, Serialize, Deserialize)]
struct Seen {
    version: Version,
    files: Contents,
}

type Contents = BTreeMap<PathBuf, String>;

impl<'a> Watch<'a> {
    pub fn new(session: &'a Session, disk: &'a DiskFacts<'a>) -> Self {
        Self { session, disk, facts: Inquiry::of_machine(disk) }
    }

    pub fn begin(&self, root: &Path) {
        let file = self.session.file("turn");
        if !file.exists() {
            let history = self.disk.checkout_of(root).map_or(0, |it| history::reflog_end(&it));
            store(&file, &Began { version: Version, root: root.to_owned(), history });
        }
    }

    /// `None` if no such program ran.
    pub fn end(&self) -> Option<Turn> {
        let file = self.session.file("turn");
        let (began, read) = (changed_at(&file), files::load_json(&file));
        let _ = files::remove(&file);
        let Began { root, history, .. } = read.ok()??;
        Some(Turn { root, history, began })
    }

    /// Notes what a person has left uncommitted, so that no program is blamed for it.
    pub fn look(&self, root: &Path, policy: &Policy) {
        // A host also starts the session anew when it compacts its context, in the middle of a turn.
        if !self.session.file("turn").exists() {
            self.see(root, policy);
        }
    }

    /// The guarded files of the project at `root` that changed in the turn. None is named twice
    /// for the same content.
    pub fn changed(&self, turn: &Turn, root: &Path, policy: &Policy) -> BTreeSet<PathBuf> {
        let (before, now) = self.see(root, policy);
        let facts = &self.facts;
        // Deleting an untracked file shows only in its folder's modification time.
        let is_gone =
            |path: &&PathBuf| facts.entry(path).is_none() && self.is_never_committed(path);
        let gone = before.keys().filter(is_gone);
        let differing = now.iter().filter(|(path, content)| before.get(*path) != Some(content));
        let changed = differing.map(|(path, _)| path).chain(gone);
        let mut changed: BTreeSet<_> =
            changed.filter(|path| changed_at(path) >= turn.began).cloned().collect();
        if let Some(checkout) = self.disk.checkout_of(root).filter(|_| root == turn.root) {
            let committed = history::committed_since(facts, &checkout, turn.history).into_iter();
            changed.extend(committed.filter(|path| {
                zone_of(policy, root, path, self.disk.system.now()).is_some()
                    && before.get(path) != Some(&content_of(self.disk, path))
            }));
        }
        changed
    }

    fn is_never_committed(&self, path: &Path) -> bool {
        let Some(repository) = self.facts.repository(path) else { return true };
        let changes = self.facts.changes(&repository.root).unwrap_or_default();
        changes.iter().any(|it| it.state == FileState::Ignored && path.starts_with(&it.path))
    }

    /// What was seen last time, and what is there now.
    fn see(&self, root: &Path, policy: &Policy) -> (Contents, Contents) {
        let file = self.session.file(&format!("seen-{}", files::name_for(root)));
        let before: Seen = files::load_json(&file).ok().flatten().unwrap_or_default();
        let with_content = |path: PathBuf| (path.clone(), content_of(self.disk, &path));
        let files = self.uncommitted(root, policy).into_iter().map(with_content).collect();
        let now = Seen { version: Version, files };
        if now.files != before.files && !self.facts.has_unknowns() {
            store(&file, &now);
        }
        (before.files, now.files)
    }

    fn uncommitted(&self, root: &Path, policy: &Policy) -> Vec<PathBuf> {
        let facts = &self.facts;
        let is_guarded =
            |path: &Path| zone_of(policy, root, path, self.disk.system.now()).is_some();
        let is_output = |path: &Path, is_folder| {
            policy
                .is_tool_output(&path.file_name().unwrap_or_default().to_string_lossy(), is_folder)
        };
        let mut found = Vec::new();
        let walk = |folder: &Path, found: &mut Vec<PathBuf>| {
            let enter = |folder: &Path| !folder.ends_with(".git") && !is_output(folder, true);
            let visit = |path: PathBuf, _| {
                found.extend((is_guarded(&path) && !is_output(&path, false)).then_some(path));
            };
            // In a tree too large to walk, what was found by then still counts.
            let _ = Selection::below(folder).walk(facts, enter, visit);
        };
        let Some(repository) = facts.repository(root) else {
            walk(root, &mut found);
            return found;
        };
        for change in facts.changes(&repository.root).iter().flat_map(|all| all.iter()) {
            let path = change.path.as_path();
            let is_folder = facts.entry(path) == Some(Entry::Folder);
            let is_tool_made = || {
                let mut folders = path.ancestors().skip(1).take_while(|it| *it != root);
                is_output(path, is_folder) || folders.any(|folder| is_output(folder, true))
            };
            // What is ignored is never merged, but agents still work from an authority file.
            let is_authority = |path: &Path| {
                zone_of(policy, root, path, self.disk.system.now()) == Some(Zone::Authority)
            };
            match change.state {
                FileState::Conflicted => {}
                FileState::Untracked | FileState::Ignored if is_tool_made() => {}
                FileState::Ignored if is_folder && is_authority(&path.join("\u{fffd}")) => {
                    walk(path, &mut found);
                }
                FileState::Ignored if !is_authority(path) => {}
                _ => found.extend(is_guarded(path).then(|| path.to_owned())),
            }
        }
        found
    }
}

pub fn zone_of(policy: &Policy, root: &Path, path: &Path, now: Timestamp) -> Option<Zone> {
    policy.guarding_zone(&path.strip_prefix(root).ok()?.to_string_lossy(), now)
}

type Moment = (i64, i64);

/// When the file last changed, or else the folder that it has gone from. No program can set this time.
pub fn changed_at(path: &Path) -> Moment {
    let nearest = path.ancestors().find_map(|path| fs::symlink_metadata(path).ok());
    nearest.map_or((0, 0), |it| (it.ctime(), it.ctime_nsec()))
}

/// A digest of the file's content, or of its time if it is too large to read.
pub fn content_of(facts: &dyn MachineFacts, path: &Path) -> String {
    match facts.entry(path) {
        Ok(None) => GONE.to_owned(),
        _ => blob_of(path, facts).unwrap_or_else(|| format!("{:?}", changed_at(path))),
    }
}

fn store(path: &Path, value: &impl Serialize) {
    let _ = serde_json::to_vec(value).map(|bytes| files::replace(path, &bytes, Keep::AsCache));
}

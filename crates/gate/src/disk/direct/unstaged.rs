//! How the work tree differs from the index.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use rayon::prelude::*;
use vetogate_sys::{files, hex};

use super::Id;
use super::head::{Stored, mode_of};
use super::ignores::Ignores;
use crate::disk::blob::{MAX_HASHED_BYTES, blob_of_bytes};
use crate::disk::index::{self, Stat};

/// With fewer tracked files in a folder, starting threads takes longer than they save.
const MANY_FILES: usize = 2000;
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    Edited,
    Missing,
    Untracked,
    Ignored,
}

/// With the name from the top.
pub type Found = (Difference, Vec<u8>);

struct Tracked {
    name: Vec<u8>,
    blob: Id,
    mode: u32,
    seen: Stat,
}

pub struct Walk<'a> {
    pub root: &'a Path,
    /// The name of the one path that is of interest. Empty for all.
    pub scope: &'a [u8],
    /// The index file's own.
    pub written: Stat,
}

/// A folder, or what the walk knows on coming to a name in one.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// The files that the index has at or below it.
    tracked: &'a [Tracked],
    ignores: &'a Ignores<'a>,
    is_ignored: bool,
    depth: usize,
}

impl Walk<'_> {
    /// `None` for submodules, marked files and all else that git has to compare.
    pub fn differences(&self, index: &[u8], ignores: &Ignores<'_>) -> Option<Vec<Found>> {
        let (mut tracked, mut is_plain) = (Vec::new(), true);
        index::each(index, |entry| {
            let (name, blob, mode) = (entry.name.as_bytes(), entry.blob, entry.mode);
            if self.concerns(name) {
                is_plain &= entry.is_plain() && (Stored { mode, id: blob }).is_file_or_link();
                tracked.push(Tracked { name: name.to_owned(), blob, mode, seen: entry.stat });
            }
        })?;
        let top = Place { tracked: &tracked, ignores, is_ignored: false, depth: 0 };
        is_plain.then(|| self.folder(b"", top))?
    }

    /// Whether a name is in the scope, or on the way to it.
    fn concerns(&self, name: &[u8]) -> bool {
        let holds = |outer: &[u8], inner: &[u8]| {
            inner.strip_prefix(outer).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
        };
        self.scope.is_empty() || holds(self.scope, name) || holds(name, self.scope)
    }

    /// `folder` is empty, or ends in a slash.
    fn folder(&self, folder: &[u8], place: Place<'_>) -> Option<Vec<Found>> {
        let path = self.root.join(OsStr::from_bytes(folder));
        let (mut listed, mut own_ignores) = (Vec::new(), None);
        for entry in fs::read_dir(&path).ok().filter(|_| place.depth < MAX_DEPTH)? {
            let entry = entry.ok()?;
            let name = entry.file_name().into_vec();
            match &name[..] {
                b".git" if folder.is_empty() => continue,
                b".git" => return None,
                b".gitignore" if !place.is_ignored && entry.file_type().ok()?.is_file() => {
                    own_ignores = Some(place.ignores.with(&entry.path(), folder)?);
                }
                _ => {}
            }
            listed.push(([folder, &name].concat(), entry));
        }
        let mut groups = by_child(place.tracked, folder.len())?;
        let ignores = own_ignores.as_ref().unwrap_or(place.ignores);
        let children =
            listed.iter().filter(|(name, _)| self.concerns(name)).map(|(name, entry)| {
                let tracked = groups.remove(&name[..]).unwrap_or_default();
                (name, entry, Place { tracked, ignores, depth: place.depth + 1, ..place })
            });
        let children = Vec::from_iter(children);
        let look = |&(name, entry, place): &(&Vec<u8>, _, _)| self.child(name, entry, place);
        let found: Vec<_> = match place.tracked.len() < MANY_FILES {
            true => children.iter().map(look).collect::<Option<_>>()?,
            false => children.par_iter().map(look).collect::<Option<_>>()?,
        };
        let missing = groups.into_values().flatten();
        let missing = missing.map(|file| (Difference::Missing, file.name.clone()));
        Some(found.into_iter().flatten().chain(missing).collect())
    }

    fn child(&self, name: &[u8], entry: &DirEntry, place: Place<'_>) -> Option<Vec<Found>> {
        let one = |difference| vec![(difference, name.to_owned())];
        if let [file] = place.tracked
            && file.name == name
        {
            return Some(if self.is_edited(file, entry)? {
                one(Difference::Edited)
            } else {
                vec![]
            });
        }
        let kind = entry.file_type().ok()?;
        let is_ignored = place.is_ignored || place.ignores.cover(name, kind.is_dir());
        match place.tracked {
            // Whether the folder has tracked files beside the scope is not known here.
            [] if is_ignored && name.len() < self.scope.len() => None,
            [] if !(kind.is_dir() || kind.is_file() || kind.is_symlink()) => Some(Vec::new()),
            [] if is_ignored => Some(one(Difference::Ignored)),
            _ if kind.is_dir() => {
                self.folder(&[name, b"/"].concat(), Place { is_ignored, ..place })
            }
            [] if name.len() >= self.scope.len() => Some(one(Difference::Untracked)),
            _ => None,
        }
    }

    /// `None` where a setting or a filter may make two versions the same.
    fn is_edited(&self, file: &Tracked, entry: &DirEntry) -> Option<bool> {
        let now = entry.metadata().ok().filter(|it| mode_of(it) == Some(file.mode))?;
        if file.seen.vouches_for(&now, self.written) {
            return Some(false);
        }
        if file.seen.has_other_size(&now) || now.len() > 0 && hex(file.blob) == blob_of_bytes(b"") {
            return Some(true);
        }
        let is_hashed = now.is_file() && now.len() <= MAX_HASHED_BYTES as u64;
        let bytes = is_hashed.then(|| files::read(&entry.path(), MAX_HASHED_BYTES).ok())??;
        (blob_of_bytes(&bytes) == hex(file.blob)).then_some(false)
    }
}

/// The files of a folder, by the name in it that each is at or below. `None` if the index has one
/// name both as a file and as a folder.
fn by_child(files: &[Tracked], start: usize) -> Option<BTreeMap<&[u8], &[Tracked]>> {
    fn child(name: &[u8], start: usize) -> &[u8] {
        let slash = name.get(start..).and_then(|rest| memchr::memchr(b'/', rest));
        slash.and_then(|slash| name.get(..start + slash)).unwrap_or(name)
    }
    let mut groups = BTreeMap::new();
    for group in files.chunk_by(|one, next| child(&one.name, start) == child(&next.name, start)) {
        groups.insert(child(&group.first()?.name, start), group).is_none().then_some(())?;
    }
    Some(groups)
}

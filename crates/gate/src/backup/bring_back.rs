//! Puts a copy back, and never over a newer file.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use vetogate_effects::FileState;
use vetogate_policy::sections::restore::Retention;
use vetogate_sys::{FileError, System, files};

use super::fate::{Fate, Restored};
use super::{Backup, LEFT, duplicate, most_bytes};
use crate::DiskFacts;
use crate::session::Stamp;

impl Backup {
    /// A file as a person would name it.
    pub fn name_of(&self, path: &Path) -> PathBuf {
        let inside = self.project.as_ref().and_then(|root| path.strip_prefix(root).ok());
        inside.unwrap_or(path).to_owned()
    }

    /// Brings back the files at or below `only`, or everything if that is empty. What the call left
    /// in their place goes into a copy of its own, unless git has it.
    pub fn bring_back(
        &self,
        system: &System,
        retention: Retention,
        only: &[PathBuf],
    ) -> Result<Vec<Restored>, FileError> {
        let facts = DiskFacts::new(system);
        let left: Option<Vec<Stamp>> = files::load_json(&self.folder.join(LEFT))?;
        let is_as_left =
            |place: usize, path: &Path| match left.as_ref().and_then(|it| it.get(place)) {
                _ if fs::symlink_metadata(path).is_err() => true,
                Some(stamp) => *stamp == Stamp::of(path),
                // The host did not report the end of the call.
                None => facts.is_committed_since_before(path, self.made),
            };
        let is_unsaved =
            |path: &Path| facts.checkout_of(path).is_none() || facts.state_of(path) != Ok(None);
        let (mut as_left, mut replaced) = (BTreeSet::new(), Vec::new());
        let mut room = most_bytes(retention);
        for (place, path) in self.chosen(only).filter(|&(place, path)| is_as_left(place, path)) {
            if path.is_file() && is_unsaved(path) && !is_same(&self.contents(place), path) {
                let bytes = fs::symlink_metadata(path).map_or(0, |file| file.len());
                // What is too large to keep stays where it is.
                let Some(rest) = room.checked_sub(bytes) else { continue };
                room = rest;
                replaced.push(path);
            }
            as_left.insert(path);
        }
        // No room is made for this copy: the one that is being restored may be the oldest.
        if !replaced.is_empty() {
            let about = (self.project.as_deref(), &*format!("vetogate restore {}", self.number));
            Self::store(system, retention, about, replaced.iter(), &[])?;
        }
        let may_stage = |path: &Path| {
            let may_be_staged = matches!(
                facts.state_of(path),
                Ok(Some(FileState::Tracked { staged: true, .. })) | Err(_)
            );
            as_left.contains(path) && !may_be_staged
        };
        let mut report = Vec::new();
        for (place, history) in (self.files.len()..).zip(&self.history).filter(|_| only.is_empty())
        {
            let pack =
                fs::read(self.contents(place)).map_err(FileError::on("read", &self.folder))?;
            report.extend(history.bring_back(&facts, &pack, may_stage));
        }
        let put = |(place, path)| self.put(place, path, path, as_left.contains(path));
        Ok(self.chosen(only).map(put).chain(report).collect())
    }

    /// Writes the files below another folder, and replaces nothing there.
    pub fn bring_to(&self, folder: &Path, only: &[PathBuf]) -> Vec<Restored> {
        let put = |(place, path): (usize, &Path)| {
            let name = self.name_of(path);
            let below = name.components().filter(|part| matches!(part, Component::Normal(_)));
            let to = folder.join(below.collect::<PathBuf>());
            self.put(place, path, &to, fs::symlink_metadata(&to).is_err())
        };
        self.chosen(only).map(put).collect()
    }

    fn chosen<'k>(&'k self, only: &'k [PathBuf]) -> impl Iterator<Item = (usize, &'k Path)> {
        let is_chosen = |path: &Path| only.is_empty() || only.iter().any(|it| path.starts_with(it));
        self.paths().enumerate().filter(move |(_, path)| is_chosen(path))
    }

    fn put(&self, place: usize, path: &Path, to: &Path, may_replace: bool) -> Restored {
        let fate = match self.contents(place) {
            copy if is_same(&copy, to) => Fate::Unchanged,
            _ if !may_replace => Fate::Newer,
            copy => match put_in_place(&copy, to) {
                Ok(()) => Fate::Restored,
                Err(error) => Fate::Failed { why: format!("{error}{}", files::remedy(&error)) },
            },
        };
        Restored { name: self.name_of(path).to_string_lossy().into_owned(), fate }
    }
}

/// The file gets today's time, or a build tool would take it for unchanged.
fn put_in_place(copy: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let draft = folder.join(format!(".vetogate-restore-{}", std::process::id()));
    let written = duplicate(copy, &draft).and_then(|_| fs::rename(&draft, to));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn is_same(one: &Path, other: &Path) -> bool {
    let form = |path: &Path| fs::symlink_metadata(path).ok().map(|it| (it.len(), it.permissions()));
    let contents = |path: &Path| match fs::read_link(path) {
        Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
        Err(_) => files::read(path, usize::MAX).ok(),
    };
    form(one).is_some() && form(one) == form(other) && contents(one) == contents(other)
}

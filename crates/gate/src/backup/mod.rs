//! Copies of the local work that an approved call destroys, for `vetogate restore`.

mod at_risk;
mod bring_back;
mod fate;
mod history;

use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_authority::FolderId;
use vetogate_policy::sections::restore::Retention;
use vetogate_sys::{FileError, System, Version, files};

use crate::session::Stamp;
pub(crate) use at_risk::AtRisk;
pub use fate::{Fate, Restored};
use history::History;

const INDEX: &str = "copy.json";
const LEFT: &str = "left.json";
/// A project's copies together take at most this many times what one may.
const STORE_FACTOR: u64 = 8;

/// What one call was about to destroy.
#[derive(Debug, Serialize, Deserialize)]
pub struct Backup {
    version: Version,
    pub number: u64,
    pub made: Timestamp,
    pub expires: Timestamp,
    pub project: Option<PathBuf>,
    /// Finds the project again after a move.
    #[serde(default)]
    project_id: Option<FolderId>,
    /// The call in a few words.
    pub call: String,
    pub bytes: u64,
    /// A name need not be UTF-8. The contents are in a file that is named by its place here.
    files: Vec<OsString>,
    history: Vec<History>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Backup {
    /// The copies that have not run out, oldest first.
    pub fn all(system: &System) -> Result<Vec<Self>, FileError> {
        let folders = files::children(&system.state.backups())?.into_iter();
        let mut all: Vec<_> = folders.filter_map(Self::in_folder).collect();
        all.retain(|copy| copy.expires > system.now());
        all.sort_by_key(|copy| copy.number);
        Ok(all)
    }

    /// Fails, with the cause, if the copy of this number is there and cannot be read.
    pub fn ensure_readable(system: &System, number: u64) -> Result<(), FileError> {
        files::load_json::<Self>(&system.state.backups().join(number.to_string()).join(INDEX))
            .map(drop)
    }

    /// Points the copy at `root`, if that is its project under a new name.
    pub fn follow_to(&mut self, root: &Path) {
        let is_same_folder = self.project_id.is_some() && self.project_id == FolderId::of(root);
        let Some(old) = self.project.take_if(|_| is_same_folder) else { return };
        let moved = |path: &Path| match path.strip_prefix(&old) {
            Ok(inside) => root.join(inside).components().collect(),
            Err(_) => path.to_owned(),
        };
        self.files = self.paths().map(|path| moved(path).into()).collect();
        self.history.iter_mut().for_each(|history| history.root = moved(&history.root));
        self.project = Some(root.to_owned());
    }

    fn in_folder(folder: PathBuf) -> Option<Self> {
        let copy: Self = files::load_json(&folder.join(INDEX)).ok()??;
        Some(Self { folder, ..copy })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(Path::new)
    }

    /// The stashes, branches and staged files, in words.
    pub fn history(&self) -> Vec<String> {
        self.history.iter().flat_map(History::names).collect()
    }

    fn contents(&self, place: usize) -> PathBuf {
        self.folder.join(place.to_string())
    }

    /// The index is written last, so a copy that was cut short is not listed.
    fn store(
        system: &System,
        retention: Retention,
        (project, call): (Option<&Path>, &str),
        paths: impl Iterator<Item = impl AsRef<Path>>,
        history: &[(History, Vec<u8>)],
    ) -> Result<Self, FileError> {
        let (number, folder) =
            new_folder(system).map_err(FileError::on("write", &system.state.backups()))?;
        let made = system.now();
        let expires = made.checked_add(Duration::from_hours(24 * u64::from(retention.days)));
        let mut copy = Self {
            version: Version,
            number,
            made,
            expires: expires.unwrap_or(Timestamp::MAX),
            project: project.map(Path::to_owned),
            project_id: project.and_then(FolderId::of),
            call: call.to_owned(),
            bytes: 0,
            files: paths.map(|path| path.as_ref().into()).collect(),
            history: history.iter().map(|(history, _)| history.clone()).collect(),
            folder,
        };
        let filled = copy.fill(history.iter().map(|(_, pack)| pack.as_slice()));
        filled.inspect_err(|_| drop(fs::remove_dir_all(&copy.folder)))?;
        Ok(copy)
    }

    fn fill<'p>(&mut self, packs: impl Iterator<Item = &'p [u8]>) -> Result<(), FileError> {
        for (place, path) in self.files.iter().map(Path::new).enumerate() {
            self.bytes +=
                duplicate(path, &self.contents(place)).map_err(FileError::on("copy", path))?;
        }
        for (place, pack) in (self.files.len()..).zip(packs) {
            fs::write(self.contents(place), pack).map_err(FileError::on("write", &self.folder))?;
            self.bytes += pack.len() as u64;
        }
        files::store_json(&self.folder.join(INDEX), self)
    }

    /// Notes how the call left the files, by which a later change to one of them shows.
    pub(crate) fn note_end(system: &System, number: u64) {
        if let Some(copy) = Self::in_folder(system.state.backups().join(number.to_string())) {
            let left: Vec<_> = copy.paths().map(Stamp::of).collect();
            // Without the note, fewer files count as safe to replace.
            let _ = files::store_json(&copy.folder.join(LEFT), &left);
        }
    }
}

fn most_bytes(retention: Retention) -> u64 {
    u64::from(retention.megabytes) * 1_000_000
}

/// Copies a file with its mode, or a link as a link. Gives its size.
fn duplicate(from: &Path, to: &Path) -> io::Result<u64> {
    if from.is_symlink() {
        return symlink(fs::read_link(from)?, to).map(|()| 0);
    }
    fs::copy(from, to)
}

fn numbered(system: &System) -> Vec<(u64, PathBuf)> {
    let number = |folder: PathBuf| Some((folder.file_name()?.to_str()?.parse().ok()?, folder));
    let folders = files::children(&system.state.backups()).unwrap_or_default();
    let mut all: Vec<_> = folders.into_iter().filter_map(number).collect();
    all.sort();
    all
}

/// Making the folder is what claims its number, so racing hooks get one each.
fn new_folder(system: &System) -> io::Result<(u64, PathBuf)> {
    let mut number = numbered(system).pop().map_or(0, |(last, _)| last);
    loop {
        number += 1;
        let folder = system.state.backups().join(number.to_string());
        match files::in_folder(&folder, || fs::DirBuilder::new().mode(0o700).create(&folder)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return made.map(|()| (number, folder)),
        }
    }
}

/// Removes a project's oldest copies until the rest fit. Other projects have limits of their own.
fn make_room(system: &System, project: Option<&Path>, retention: Retention) {
    let (all, mut used) = (Backup::all(system).unwrap_or_default(), 0);
    for copy in all.iter().rev().filter(|copy| copy.project.as_deref() == project) {
        used += copy.bytes;
        if used > STORE_FACTOR * most_bytes(retention) {
            let _ = fs::remove_dir_all(&copy.folder);
        }
    }
}

/// Removes the copies that had run out by `then`.
pub(crate) fn prune(system: &System, then: SystemTime) {
    for (_, folder) in numbered(system) {
        let stays = match files::load_json::<Backup>(&folder.join(INDEX)) {
            Ok(Some(copy)) => !SystemTime::try_from(copy.expires).is_ok_and(|ends| ends <= then),
            Err(error) if error.is_later_format() => true,
            // Another hook may still be filling it.
            _ => fs::metadata(&folder).and_then(|it| it.modified()).is_ok_and(|time| {
                then.duration_since(time).unwrap_or_default() < Duration::from_hours(24)
            }),
        };
        if !stays {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

//! What a session remembers of the turn that is under way.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use vetogate_snapshots::Moment;
use vetogate_sys::{FileError, Version, files};

use crate::Session;
use crate::session::BETWEEN_TURNS;

const CALL_BEGINS: u8 = b'(';
const CALL_ENDS: u8 = b')';
/// What a call has started may go on writing for a moment after it has returned.
const SETTLING_NANOSECONDS: i64 = 2_000_000_000;

#[derive(Serialize, Deserialize)]
pub(crate) struct OpenTurn {
    pub version: Version,
    /// The project's folder, by which its store is found even if the agent's own folder is gone.
    pub project: PathBuf,
    pub worktree: PathBuf,
    /// The snapshot at its start.
    pub number: u64,
    /// Unsaved files that are looked at after each call, to tell which call took them.
    pub watched: Vec<PathBuf>,
    pub gone: Vec<Gone>,
}

/// The watched files that were missing or empty after one call.
#[derive(Serialize, Deserialize)]
pub(crate) struct Gone {
    /// The call in a few words.
    pub call: String,
    pub paths: Vec<PathBuf>,
    /// Those of them that the hook saw the call move, and those that it saw it remove.
    pub moved: Vec<PathBuf>,
    pub removed: Vec<PathBuf>,
}

impl Session {
    pub(crate) fn open_turn(&self) -> Option<OpenTurn> {
        files::load_json(&self.file("open-turn")).ok()?
    }

    pub(super) fn update_turn(&self, turn: &OpenTurn) -> Result<(), FileError> {
        files::cache_json(&self.file("open-turn"), turn)
    }

    pub(super) fn begin_turn(&self, turn: &OpenTurn) -> Result<(), FileError> {
        self.update_turn(turn)?;
        // The file is made anew, since its birth tells when the turn began.
        let calls = self.file("turn-calls");
        files::remove(&calls)?;
        fs::write(&calls, [CALL_ENDS]).map_err(FileError::on("write", &calls))
    }

    pub(super) fn forget_turn(&self) {
        for file in [self.file("open-turn"), self.file("turn-calls"), self.file("written")] {
            // What stays is written over by the next turn.
            let _ = files::remove(&file);
        }
    }

    /// From now on, a call that comes without a prompt begins a turn.
    pub(super) fn expect_turn(&self) {
        let _ = files::open_private(&self.file(BETWEEN_TURNS), File::options().write(true));
    }

    /// True for only one of several calls that race.
    pub(super) fn take_expected_turn(&self) -> bool {
        fs::remove_file(self.file(BETWEEN_TURNS)).is_ok()
    }

    pub(super) fn expects_turn(&self) -> bool {
        self.file(BETWEEN_TURNS).exists()
    }

    /// Returns whether a turn is open.
    pub(super) fn note_call_begins(&self) -> bool {
        self.note(CALL_BEGINS)
    }

    pub(super) fn note_call_ends(&self) -> bool {
        self.note(CALL_ENDS)
    }

    fn note(&self, mark: u8) -> bool {
        let file = File::options().append(true).open(self.file("turn-calls"));
        file.map(|mut file| file.write_all(&[mark])).is_ok()
    }

    /// A test of whether a file has been made, written or moved since the open turn began.
    pub(super) fn newness_in_turn(&self) -> Option<impl Fn(&fs::Metadata) -> bool> {
        let began = fs::metadata(self.file("turn-calls")).ok()?.created().ok();
        Some(move |file: &fs::Metadata| {
            let changed = Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
            began.is_none_or(|began| UNIX_EPOCH + changed > began)
        })
    }

    pub(super) fn last_call(&self) -> Option<std::time::SystemTime> {
        fs::metadata(self.file("turn-calls")).and_then(|it| it.modified()).ok()
    }

    /// When the open turn's last call had returned. `None` while one may still be running.
    pub fn idle_since(&self) -> Option<Moment> {
        let mut file = files::open(&self.file("turn-calls")).ok()?;
        file.seek(SeekFrom::End(-1)).ok()?;
        let metadata = file.metadata().ok()?;
        let ended = metadata.mtime() * 1_000_000_000 + metadata.mtime_nsec();
        (files::read_all(file, 1).ok()? == [CALL_ENDS]).then_some(ended + SETTLING_NANOSECONDS)
    }

    /// Notes files that a call has written, which no snapshot holds yet.
    pub(super) fn note_written<'p>(&self, paths: impl Iterator<Item = &'p Path>) {
        let list: Vec<u8> =
            paths.flat_map(|it| [it.as_os_str().as_bytes(), b"\0"].concat()).collect();
        if !list.is_empty() {
            // The next snapshot of the whole project holds them anyway.
            let file = files::open_private(&self.file("written"), File::options().append(true));
            let _ = file.and_then(|mut file| file.write_all(&list));
        }
    }

    pub(super) fn written(&self) -> Vec<PathBuf> {
        let list = files::read(&self.file("written"), usize::MAX).unwrap_or_default();
        let paths = list.split(|&byte| byte == 0).filter(|it| !it.is_empty());
        paths.map(|it| OsStr::from_bytes(it).into()).collect()
    }

    pub(super) fn forget_written(&self) {
        let _ = files::remove(&self.file("written"));
    }
}

//! What tells, without reading a file, that it has not changed.

use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FileType};
use serde::{Deserialize, Serialize};
use vetogate_sys::Clock;

const SECOND: i64 = 1_000_000_000;
/// File times advance in ticks, so a file may change again within one and keep its times.
const TICK: i64 = SECOND / 50;
/// The same on a disk that keeps no fractions of a second.
const COARSE_TICK: i64 = 2 * SECOND;

/// Nanoseconds since 1970, by the clock that stamps files.
pub type Moment = i64;

pub fn now() -> Moment {
    Clock::real().now().as_nanosecond() as Moment
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    /// The inode's change time, which no program can set.
    pub changed: Moment,
    pub modified: Moment,
    inode: u64,
}

impl Stamp {
    /// Whether it was old enough, at a time before the file was read, for any later change to show.
    pub fn was_settled_at(self, began: Moment) -> bool {
        let tick = if self.changed % SECOND == 0 { COARSE_TICK } else { TICK };
        self.changed.saturating_add(tick) < began
    }
}

/// What `lstat` says.
#[derive(Debug, Clone, Copy)]
pub struct Status {
    pub kind: FileType,
    /// The permissions alone.
    pub mode: u32,
    pub size: u64,
    pub stamp: Stamp,
}

impl Status {
    pub fn of(path: &Path) -> io::Result<Self> {
        Self::in_folder(CWD, path)
    }

    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    pub fn in_folder(folder: impl AsFd, name: &Path) -> io::Result<Self> {
        let stat = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW)?;
        let moment = |seconds: i64, rest: i64| seconds.saturating_mul(SECOND).saturating_add(rest);
        let changed = moment(stat.st_ctime as i64, stat.st_ctime_nsec as i64);
        let modified = moment(stat.st_mtime as i64, stat.st_mtime_nsec as i64);
        Ok(Self {
            kind: FileType::from_raw_mode(stat.st_mode),
            mode: stat.st_mode as u32 & 0o7777,
            size: stat.st_size as u64,
            stamp: Stamp { changed, modified, inode: stat.st_ino as u64 },
        })
    }
}

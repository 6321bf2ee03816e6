//! How much one snapshot may hold.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use vetogate_policy::sections::restore::Retention;

/// A file counts as bulk if its size, times the number of files in its folder, is more than this:
/// a film, or one picture of a data set.
const BULK_BYTES: u64 = 8_000_000;

/// All are multiples of the policy's `megabytes`.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// One file, or one pack of git objects.
    pub file: u64,
    /// Bulk stops short of the whole, so that it never crowds out a source file.
    bulk: u64,
    pub snapshot: u64,
    pub store: u64,
}

impl Limits {
    pub fn of(retention: Retention) -> Self {
        let file = u64::from(retention.megabytes) * 1_000_000;
        Self { file, bulk: 3 * file, snapshot: 4 * file, store: 8 * file }
    }
}

pub struct Room<'a> {
    pub limits: Limits,
    held: AtomicU64,
    disk: &'a Path,
    /// What may still be written. It starts at half of the free space, which leaves room to work.
    writable: OnceLock<AtomicU64>,
}

impl<'a> Room<'a> {
    pub fn new(limits: Limits, held: u64, disk: &'a Path) -> Self {
        Self { limits, held: held.into(), disk, writable: OnceLock::new() }
    }

    pub fn release(&self, bytes: u64) {
        update(&self.held, |held| Some(held.saturating_sub(bytes)));
    }

    /// Takes room for a file that has `siblings` in its folder, if there is any.
    pub fn take(&self, bytes: u64, siblings: usize) -> bool {
        let is_bulk = bytes.saturating_mul(siblings as u64) > BULK_BYTES.min(self.limits.file / 4);
        let most = if is_bulk { self.limits.bulk } else { self.limits.snapshot };
        let free = || rustix::fs::statvfs(self.disk).map(|it| it.f_bavail * it.f_frsize);
        let writable = self.writable.get_or_init(|| free().map_or(u64::MAX, |it| it / 2).into());
        update(&self.held, |held| Some(held + bytes).filter(|&it| it <= most || bytes == 0))
            && update(writable, |left| left.checked_sub(bytes))
    }
}

fn update(counter: &AtomicU64, change: impl FnMut(u64) -> Option<u64>) -> bool {
    counter.fetch_update(Ordering::Relaxed, Ordering::Relaxed, change).is_ok()
}

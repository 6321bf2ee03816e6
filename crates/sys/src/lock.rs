//! Locks between processes. None is waited for without end.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::FileError;
use crate::files::open_private;

/// Long enough for a few hundred processes to take their turns at a short task.
pub const TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_micros(100);
const LONGEST_RETRY: Duration = Duration::from_millis(4);

/// Held until it is dropped, or its process ends.
#[derive(Debug)]
#[must_use]
pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting has the file open too.
        let _ = self.0.unlock();
    }
}

impl Lock {
    /// Takes the lock that the file at `path` stands for.
    pub fn take(path: &Path) -> Result<Self, FileError> {
        Self::take_within(path, TIMEOUT)
    }

    /// For a lock whose holder may be waiting for a network or a person.
    pub fn take_within(path: &Path, timeout: Duration) -> Result<Self, FileError> {
        let file = open_private(path, File::options().read(true).write(true));
        let locked = file.and_then(|file| retry(timeout, || file.try_lock()).map(|()| Self(file)));
        locked.map_err(FileError::on("lock", path))
    }

    /// Whether a running process holds the lock at `path`.
    pub fn is_held(path: &Path) -> bool {
        let file = crate::files::open(path);
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Locks a file that is open already, until it is closed.
pub fn exclusive(file: &File) -> io::Result<()> {
    retry(TIMEOUT, || file.try_lock())
}

pub fn shared(file: &File) -> io::Result<()> {
    retry(TIMEOUT, || file.try_lock_shared())
}

/// The system's own wait for a lock has no timeout.
fn retry(timeout: Duration, attempt: impl Fn() -> Result<(), TryLockError>) -> io::Result<()> {
    let (mut start, mut pause) = (None, FIRST_RETRY);
    loop {
        match attempt() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(_) if start.get_or_insert_with(Instant::now).elapsed() >= timeout => {
                let why = format!("another process has held it for {} seconds", timeout.as_secs());
                return Err(io::Error::new(ErrorKind::TimedOut, why));
            }
            Err(_) => sleep(pause),
        }
        pause = LONGEST_RETRY.min(pause * 2);
    }
}

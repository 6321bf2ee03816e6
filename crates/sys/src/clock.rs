//! The time of day. Code takes it from a [`Clock`], so that a test can move it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

/// The executables only ever use [`Clock::real`]: no flag or variable selects another.
#[derive(Debug, Clone)]
pub struct Clock(Option<Arc<Mutex<Timestamp>>>);

impl Clock {
    pub fn real() -> Self {
        Self(None)
    }

    /// A clock that stands still until it is [set](Clock::set). Its clones show the same time.
    pub fn manual(time: Timestamp) -> Self {
        Self(Some(Arc::new(Mutex::new(time))))
    }

    /// Moves a manual clock. The real one is left alone.
    pub fn set(&self, time: Timestamp) {
        if let Some(manual) = &self.0 {
            *manual.lock().unwrap_or_else(PoisonError::into_inner) = time;
        }
    }

    #[allow(clippy::disallowed_methods, reason = "this is where the time is read")]
    pub fn now(&self) -> Timestamp {
        match &self.0 {
            Some(manual) => *manual.lock().unwrap_or_else(PoisonError::into_inner),
            None => Timestamp::now(),
        }
    }

    /// The same, in the form that the times of files have.
    pub fn system_time(&self) -> SystemTime {
        SystemTime::try_from(self.now()).unwrap_or(SystemTime::UNIX_EPOCH)
    }

    /// The time that it will be once `duration` has passed.
    pub fn after(&self, duration: Duration) -> Timestamp {
        self.now().checked_add(duration).unwrap_or(Timestamp::MAX)
    }

    /// How long ago a file's time was. `None` if it lies ahead.
    pub fn age_of(&self, time: SystemTime) -> Option<Duration> {
        self.now().duration_since(Timestamp::try_from(time).ok()?).try_into().ok()
    }
}

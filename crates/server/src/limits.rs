//! Limits on rates and concurrency, and caches of checked tokens and sessions.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use tokio::sync::Semaphore;
use vetogate_sign::Passkey;
use vetogate_sys::Digest;

use crate::Rate;

const CALLS_AT_ONCE: u32 = 6000;
const CALLS_A_SECOND: u32 = 100;
const MOST_OPEN_PAGES: usize = 256;

pub(crate) struct RelayLimits {
    pub waits: Semaphore,
    /// Bounds the memory that bodies take.
    pub uploads: Semaphore,
    /// Limits concurrent look-ups of unknown tokens, so that they cannot overload the database.
    pub strangers: Semaphore,
    pub calls: Rate<Digest>,
    /// For each valid token, the limit on its concurrent long polls.
    pub known: Mutex<HashMap<Digest, Arc<Semaphore>>>,
}

impl RelayLimits {
    /// Waiting agents leave a quarter of the connections free, so that a person can still decide.
    /// Returns how many may wait.
    pub(crate) fn share_out(&self, connections: usize) -> usize {
        self.waits.add_permits(connections / 4 * 3);
        self.waits.available_permits()
    }
}

impl Default for RelayLimits {
    fn default() -> Self {
        Self {
            waits: Semaphore::new(0),
            uploads: Semaphore::new(8),
            strangers: Semaphore::new(1),
            calls: Rate::new(CALLS_AT_ONCE, CALLS_A_SECOND),
            known: Mutex::default(),
        }
    }
}

/// Anonymous callers have their own limits, so that they cannot lock out a signed-in person.
pub(crate) struct WebLimits {
    pub strangers: Rate<IpAddr>,
    pub sessions: Rate<Digest>,
    pub checked: SessionCache,
    pub open_pages: Semaphore,
}

impl Default for WebLimits {
    fn default() -> Self {
        Self {
            strangers: Rate::new(60, 10),
            // Enough to redraw the largest batch.
            sessions: Rate::new(600, 50),
            checked: SessionCache::default(),
            open_pages: Semaphore::new(MOST_OPEN_PAGES),
        }
    }
}

/// The sessions whose signature has been checked, by the digest of their token.
#[derive(Default)]
pub(crate) struct SessionCache(Mutex<HashMap<Digest, (Passkey, Timestamp)>>);

impl SessionCache {
    pub fn lock(&self) -> MutexGuard<'_, HashMap<Digest, (Passkey, Timestamp)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

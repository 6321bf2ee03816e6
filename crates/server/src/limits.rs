//! How much of the server its callers may take, and what it remembers of them.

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
    /// Callers without a known token take turns at the database, so they cannot crowd it.
    pub strangers: Semaphore,
    pub calls: Rate<Digest>,
    /// The waits of each token that has been found in force.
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

/// Strangers are counted apart from sessions, so that they cannot crowd out a signed-in person.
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

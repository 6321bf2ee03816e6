//! The handle to a queue, and the state that its clones share. Each module adds its own methods.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

/// Clones share their connections and their watch for changes.
#[derive(Clone)]
pub struct Queue {
    pub(crate) pool: sqlx::AnyPool,
    /// A single connection, so that waiting writers do not use up the pool for readers.
    pub(crate) writer: sqlx::AnyPool,
    pub(crate) clock: vetogate_sys::Clock,
    /// The first request of an empty queue gets the number after this.
    pub(crate) last_number: i64,
    pub(crate) dialect: Dialect,
    pub(crate) feed: Arc<Feed>,
    pub(crate) leases: Arc<Leases>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

/// What a subscriber follows, so that a change wakes only those who wait for that request.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Topic {
    One(u64),
    All,
}

/// The subscribers of each topic. `None` while no polling task runs.
pub(crate) type Feed = tokio::sync::Mutex<Option<HashMap<Topic, watch::Sender<()>>>>;

#[derive(Default)]
pub(crate) struct Leases {
    /// Requests, each with the time until which it is awaited.
    wanted: Mutex<Vec<(i64, i64)>>,
    pub turn: tokio::sync::Mutex<()>,
}

impl Leases {
    pub fn wanted(&self) -> MutexGuard<'_, Vec<(i64, i64)>> {
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

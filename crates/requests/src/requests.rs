//! The handle through which requests are filed, read and decided.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tokio::runtime::Handle;
use vetogate_queue::{BlockingQueue, Location};
use vetogate_sys::System;

use crate::{Result, intent};

/// All of its methods block. Clones share one queue.
#[derive(Clone)]
pub struct Requests {
    pub(crate) system: System,
    location: Location,
    runtime: Option<Handle>,
    queue: Arc<OnceLock<BlockingQueue>>,
}

impl Requests {
    /// This machine's queue is opened when it is first needed, which for a remote agent is never.
    pub fn new(system: &System) -> Self {
        Self::at(system, Location::Sqlite(system.state.queue()), None)
    }

    /// A server passes its own runtime, and must call these methods from threads that may block.
    pub fn at(system: &System, location: Location, runtime: Option<Handle>) -> Self {
        Self { system: system.clone(), location, runtime, queue: Arc::default() }
    }

    pub fn system(&self) -> &System {
        &self.system
    }

    /// For reading. The first call also completes any decision that a crash interrupted.
    pub fn queue(&self) -> Result<&BlockingQueue> {
        if let Some(queue) = self.queue.get() {
            return Ok(queue);
        }
        let mut queue =
            BlockingQueue::open_on(self.runtime.clone(), &self.location, &self.system.clock)?;
        if queue.is_empty()? {
            // A queue that replaces a lost one must not reuse a number that `revoke` still needs.
            let numbers = self.grants().unwrap_or_default().into_iter().filter_map(|it| it.request);
            queue.number_after(numbers.max().unwrap_or(0));
        }
        let queue = self.queue.get_or_init(|| queue);
        self.recover()?;
        Ok(queue)
    }

    pub(crate) fn has_queue(&self) -> bool {
        match &self.location {
            Location::Sqlite(file) => file.exists(),
            Location::Postgres(_) => true,
        }
    }

    /// The folder for the notes of decisions under way in this queue.
    pub(crate) fn intents(&self) -> PathBuf {
        intent::folder(&self.system, &self.location)
    }
}

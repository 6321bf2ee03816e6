//! The one path by which any front end decides.
//!
//! [`Desk::draft`] turns typed answers into a statement, a human signs it, and [`Desk::submit`]
//! verifies it, records it, logs it and puts it in force.

mod carried;
mod consequence;
mod draft;
mod error;
mod grants;
mod intent;
mod lasting;
mod periods;
mod projects;
pub mod proposals;
mod published;
pub mod remote;
mod runtime;
mod submit;

use std::path::PathBuf;

use jiff::Timestamp;
use vetogate_authority::{Checkpoint, Log, LogEntry, LogStatus, MACHINE, Pause};
use vetogate_queue::{Filed, Location, Queue};
use vetogate_sign::{Content, Kind, RequestBody};
use vetogate_sys::System;

pub use carried::take_in;
pub use draft::{Choice, Reach, Reply};
pub use error::{Error, Result};
pub use grants::{LiveGrant, terms};
pub use lasting::needs_reason;
pub use periods::open_for;
pub use runtime::block_on;

#[derive(Clone)]
pub struct Desk {
    system: System,
    queue: Queue,
    /// The folder for the notes of decisions under way in this queue.
    intents: PathBuf,
}

impl Desk {
    pub async fn open(system: &System) -> Result<Self> {
        Self::open_at(system, &Location::Sqlite(system.state.queue())).await
    }

    /// Opens the queue, and finishes whatever a killed process left half decided in it.
    pub async fn open_at(system: &System, location: &Location) -> Result<Self> {
        let queue = Queue::open(location, &system.clock).await?;
        let desk =
            Self { system: system.clone(), queue, intents: intent::folder(system, location) };
        desk.recover().await?;
        Ok(desk)
    }

    /// For reading and waiting. Decisions go through [`Desk::submit`].
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Files a request, unless the same one is waiting.
    pub async fn file(&self, shown: &RequestBody) -> Result<Filed> {
        let expires = self.system.now().checked_add(open_for(shown)).unwrap_or(Timestamp::MAX);
        let filed = self.queue.file(shown, expires).await?;
        // The hook logs its own stops.
        if filed.is_new && shown.content.kind() != Kind::Call {
            let entry = LogEntry {
                actor: shown.actor.clone(),
                session: shown.session.clone(),
                project: self.authority(&shown.project).await?.root(),
                request: Some(filed.number),
                ..LogEntry::new(Checkpoint::Inbox, &shown.consequence, LogStatus::Waiting)
            };
            Log::new(&self.system).append(&entry)?;
        }
        Ok(filed)
    }

    /// Files the request to end the pause, if agents are paused.
    pub async fn request_resume(&self) -> Result<Option<u64>> {
        let Some(pause) = Pause::current(&self.system)? else { return Ok(None) };
        let consequence = format!("lets every agent work again, paused since {:.0}", pause.time);
        let content = Content::Resume { pause: pause.id };
        let shown = RequestBody::new(MACHINE, &pause.actor, &consequence, content);
        Ok(Some(self.file(&shown).await?.number))
    }

    /// Runs work on files, which may wait for a lock or the disk, off a server's own threads.
    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&System) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let system = self.system.clone();
        let done = tokio::task::spawn_blocking(move || work(&system)).await;
        done.map_err(|error| Error::Runtime(error.to_string()))?
    }
}

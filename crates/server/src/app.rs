//! What every route and task shares.

use std::ops::Deref;
use std::sync::Arc;

use tokio::sync::watch;
use vetogate_queue::Queue;
use vetogate_requests::Desk;
use vetogate_sys::System;

use crate::Site;

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub system: System,
    pub desk: Desk,
    /// The desk's own, for reading.
    pub queue: Queue,
    pub site: Site,
    pub(crate) relay: crate::limits::RelayLimits,
    pub(crate) web: crate::limits::WebLimits,
    stopping: watch::Sender<bool>,
}

impl App {
    pub fn new(system: System, desk: Desk, site: Site) -> Self {
        Self(Arc::new(Shared {
            system,
            queue: desk.queue().clone(),
            desk,
            site,
            relay: Default::default(),
            web: Default::default(),
            stopping: watch::Sender::new(false),
        }))
    }

    /// Begins a graceful shutdown.
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    /// Ends when the shutdown begins. Whatever waits for long also waits for this.
    pub async fn stopped(&self) {
        let _ = self.stopping.subscribe().wait_for(|stopping| *stopping).await;
    }
}

impl Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

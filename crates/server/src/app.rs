//! What every route and task shares.

use std::ops::Deref;
use std::sync::Arc;

use tokio::sync::watch;
use vetogate_queue::Queue;
use vetogate_requests::Requests;
use vetogate_sys::System;

use crate::{Failure, InboxAddress};

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub system: System,
    requests: Requests,
    /// The queue of `requests`, for reading without blocking.
    pub queue: Queue,
    pub site: InboxAddress,
    pub(crate) relay: crate::limits::RelayLimits,
    pub(crate) web: crate::limits::WebLimits,
    stopping: watch::Sender<bool>,
}

impl App {
    /// The queue of `requests` must be open already, since opening it blocks.
    pub fn new(requests: Requests, site: InboxAddress) -> vetogate_requests::Result<Self> {
        Ok(Self(Arc::new(Shared {
            system: requests.system().clone(),
            queue: requests.queue()?.asynchronous().clone(),
            requests,
            site,
            relay: Default::default(),
            web: Default::default(),
            stopping: watch::Sender::new(false),
        })))
    }

    /// Does work that may wait for a lock or the disk, on a thread of its own. It goes on to its
    /// end even if the caller hangs up.
    pub(crate) async fn with_requests<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Requests) -> vetogate_requests::Result<T> + Send + 'static,
    ) -> Result<T, Failure> {
        let app = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&app.requests)).await;
        Ok(done.map_err(Failure::internal)??)
    }

    /// Begins a graceful shutdown.
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    /// Resolves when the shutdown begins. Every long wait must also select on this.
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

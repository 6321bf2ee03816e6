//! The real server, in this process so that it shares the test's clock.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;
use vetogate_queue::Location;
use vetogate_requests::Requests;
use vetogate_server::{App, InboxAddress, Listeners, serve};
use vetogate_sys::System;

pub struct Server {
    pub port: u16,
    app: App,
    serving: JoinHandle<()>,
    runtime: Runtime,
}

impl Server {
    pub fn start(system: &System, port: u16) -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let queue = Location::Sqlite(system.state.queue());
        let requests = Requests::at(system, queue, Some(runtime.handle().clone()));
        requests.queue()?;
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let listeners = runtime.block_on(async { Listeners::bind(address) })?;
        let port = listeners.address().port();
        let app = App::new(requests, InboxAddress::new(port, None))?;
        Ok(Self { port, serving: runtime.spawn(serve(app.clone(), listeners)), app, runtime })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.app.stop();
        self.runtime.block_on(&mut self.serving).unwrap();
    }
}

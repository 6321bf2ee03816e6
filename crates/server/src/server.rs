//! Listening, and stopping without cutting an answer short.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tower_layer::Layer;

use crate::{App, guards};

const MOST_CONNECTIONS: u32 = 8192;
const MOST_HEADER_BYTES: usize = 64 << 10;
const HEADER_PATIENCE: Duration = Duration::from_secs(30);
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(10);

pub struct Listeners {
    address: SocketAddr,
    sockets: Vec<TcpListener>,
}

impl Listeners {
    /// A browser tries both loopback addresses for `localhost`, so both are taken. Any program
    /// could otherwise listen on the other one and be the inbox's origin.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let first = listen(address)?;
        let address = first.local_addr()?;
        let mut sockets = vec![first];
        let twin = match address {
            SocketAddr::V4(v4) if v4.ip().is_unspecified() || *v4.ip() == Ipv4Addr::LOCALHOST => {
                Some(Ipv6Addr::LOCALHOST.into())
            }
            SocketAddr::V6(v6) if v6.ip().is_loopback() => Some(Ipv4Addr::LOCALHOST.into()),
            _ => None,
        };
        match twin.map(|twin| listen(SocketAddr::new(twin, address.port()))) {
            Some(Ok(socket)) => sockets.push(socket),
            Some(Err(error)) if error.kind() == ErrorKind::AddrInUse => return Err(error),
            // This loopback address does not exist here, as when IPv6 is off.
            Some(Err(_)) | None => {}
        }
        Ok(Self { address, sockets })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(MOST_CONNECTIONS)
}

/// Answers until [`App::stop`], then lets the answers under way finish.
pub async fn serve(app: App, listeners: Listeners) {
    // The usual soft limit, 256 or 1,024 files, is fewer than the agents that may wait.
    let files = getrlimit(Resource::Nofile);
    let wanted = u64::from(MOST_CONNECTIONS + 1024).min(files.maximum.unwrap_or(u64::MAX));
    let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..files });
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let waits = app.relay.share_out(files.min(MOST_CONNECTIONS.into()) as usize);
    if files < MOST_CONNECTIONS.into() {
        crate::warning::warn(&format!(
            "with a hard limit of {files} open files, only {waits} remote agents can wait at once"
        ));
    }

    let router = guards::around(crate::routes(), &app);
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS as usize));
    let mut tasks = JoinSet::new();
    crate::start_tasks(&app, &mut tasks);
    for socket in listeners.sockets {
        tasks.spawn(accept(app.clone(), socket, router.clone(), room.clone()));
    }
    app.stopped().await;
    let _ = tokio::time::timeout(SHUTDOWN_PATIENCE, tasks.join_all()).await;
}

async fn accept(app: App, socket: TcpListener, router: Router, room: Arc<Semaphore>) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_PATIENCE);
    http.max_buf_size(MOST_HEADER_BYTES);
    let connections = GracefulShutdown::new();
    loop {
        let accepted = tokio::select! {
            () = app.stopped() => break,
            accepted = socket.accept() => accepted,
        };
        let Ok((stream, peer)) = accepted else {
            // Most likely no file descriptor is left, until a connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(place) = room.clone().try_acquire_owned() else { continue };
        let _ = stream.set_nodelay(true);
        let service = TowerToHyperService::new(Extension(peer.ip()).layer(router.clone()));
        let connection = connections.watch(http.serve_connection(TokioIo::new(stream), service));
        tokio::spawn(async move {
            let _ = connection.await;
            drop(place);
        });
    }
    drop(socket);
    connections.shutdown().await;
}

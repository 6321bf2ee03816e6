use std::io::{IsTerminal, stdout};
use std::net::SocketAddr;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use vetogate_authority::project_at;
use vetogate_requests::Requests;
use vetogate_server::{App, DEFAULT_LISTEN, InboxAddress, Listeners, PublicUrl, listen_address};
use vetogate_sys::System;

use super::pair::pair;
use crate::database::Database;
use crate::setup::current_folder;
use crate::terminal::{BOLD, Exit, WARN, paint, report};

/// Run the web inbox, where a passkey signs each decision
#[derive(clap::Args)]
pub struct Args {
    /// The IP address and port to listen on
    #[arg(long, value_name = "ADDRESS", value_parser = listen_address, default_value_t = DEFAULT_LISTEN)]
    listen: SocketAddr,
    /// The HTTPS address of a proxy in front of the inbox
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    #[command(flatten)]
    database: Database,
}

pub fn run(Args { listen, public_url, database }: Args) -> Result<Exit> {
    let (system, runtime) = (System::from_env()?, Runtime::new()?);
    let requests =
        Requests::at(&system, database.location(&system), Some(runtime.handle().clone()));
    requests.queue()?;
    runtime.block_on(serve(requests, listen, public_url))
}

async fn serve(
    requests: Requests,
    listen: SocketAddr,
    public_url: Option<PublicUrl>,
) -> Result<Exit> {
    let listeners = Listeners::bind(listen)
        .with_context(|| format!("cannot listen on {listen}; choose another with --listen"))?;
    let address = listeners.address();
    let app = App::new(requests.clone(), InboxAddress::new(address.port(), public_url))?;
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, app) = (signal(kind)?, app.clone());
        tokio::spawn(async move {
            signal.recv().await;
            app.stop();
        });
    }
    outln!("Listening on {address}. The inbox is at {}", paint(BOLD, app.site.url()))?;
    if !address.ip().is_loopback() {
        let warning = paint(WARN, "warning:");
        outln!("{warning} this is plain HTTP. Let only a proxy that adds HTTPS reach {address}.")?;
    }
    if lacks_passkey(&app) {
        if stdout().is_terminal() {
            offer_pairing(requests, app.site.url());
        } else {
            let url = app.site.url();
            outln!("No passkey can sign in yet. At a terminal: vetogate pair --public-url {url}")?;
        }
    }
    vetogate_server::serve(app, listeners).await;
    Ok(Exit::Done)
}

/// Whether the current folder is guarded, and nobody could sign in to decide for it.
fn lacks_passkey(app: &App) -> bool {
    let project = current_folder().ok().and_then(|it| project_at(&app.system, &it).ok()?);
    let url = app.site.url();
    project.is_some_and(|project| {
        let signers = project.trust().signers;
        signers.iter().filter_map(|it| it.key.as_passkey()).all(|it| it.origin() != url)
    })
}

/// On a thread of its own, since it reads from the terminal and must not hold up a shutdown.
fn offer_pairing(requests: Requests, url: String) {
    std::thread::spawn(move || {
        if let Err(error) = pair(requests.system(), &requests, &url, None, false) {
            report(&error);
        }
    });
}

use std::net::SocketAddr;

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};
use vetogate_inbox::{App, DEFAULT_LISTEN, Listeners, PublicUrl, Site};
use vetogate_queue::{Location, Queue};
use vetogate_records::Places;

use crate::terminal::{BOLD, Exit, paint};

/// Run the web inbox, where a passkey signs each decision
#[derive(clap::Args)]
pub struct Args {
    /// The IP address and port to listen on
    #[arg(long, value_name = "ADDRESS", default_value_t = DEFAULT_LISTEN)]
    listen: SocketAddr,
    /// The HTTPS address of a proxy in front of the inbox
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// A postgres:// address, for a queue that several servers share
    #[arg(long, value_name = "URL")]
    database: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    tokio::runtime::Runtime::new()?.block_on(serve(args))
}

async fn serve(args: Args) -> Result<Exit> {
    let places = Places::from_env()?;
    let on_disk = || Location::Sqlite(places.state.join("queue.db"));
    let queue = Queue::open(&args.database.map_or_else(on_disk, Location::Postgres)).await?;
    let listeners = Listeners::bind(args.listen).with_context(|| {
        format!("cannot listen on {}; choose another with --listen", args.listen)
    })?;
    let app = App::new(places, queue, Site::new(listeners.address().port(), args.public_url));
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, app) = (signal(kind)?, app.clone());
        tokio::spawn(async move {
            signal.recv().await;
            app.stop();
        });
    }
    outln!(
        "Listening on {}. The inbox is at {}",
        listeners.address(),
        paint(BOLD, app.site.url())
    )?;
    vetogate_inbox::serve(app, listeners).await;
    Ok(Exit::Done)
}

use anyhow::{Result, ensure};
use serde_json::json;
use vetogate_queue::BlockingQueue;
use vetogate_server::notify::{Channels, Message, NotifyChannel};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::database::Database;
use crate::notify_flags::{ChannelFlags, Via};
use crate::terminal::{BAD, Exit, GOOD, paint, print_json};

/// Set up notifications by ntfy, e-mail, Slack or a webhook
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add a channel, once a test message has gone through it
    Add {
        via: Via,
        #[command(flatten)]
        flags: ChannelFlags,
        /// Ask nothing
        #[arg(long, short)]
        yes: bool,
    },
    /// List the channels, and say which are failing
    List {
        #[command(flatten)]
        database: Database,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Send a test message through one channel, or through all
    Test { channel: Option<String> },
    /// Remove a channel and its credentials
    Remove { channel: String },
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let mut stored = Channels::load(&system)?;
    match args.command {
        Command::Add { via, flags, yes } => flags.add(&system, via, yes).map(|()| Exit::Done),
        Command::List { database, json } => list(
            &stored.channels,
            &BlockingQueue::open(&database.location(&system), &system.clock)?,
            json,
        ),
        Command::Test { channel: name } => {
            stored.channels.retain(|it| name.as_ref().is_none_or(|name| it.name == *name));
            ensure!(!stored.channels.is_empty(), NO_SUCH_CHANNEL);
            let mut exit = Exit::Done;
            for channel in &stored.channels {
                let fault = channel.send(&Message::test()).err().map(|error| error.to_string());
                exit = if fault.is_some() { Exit::Refused } else { exit };
                show(channel, fault)?;
            }
            Ok(exit)
        }
        Command::Remove { channel: name } => {
            ensure!(stored.channels.iter().any(|it| it.name == name), NO_SUCH_CHANNEL);
            stored.channels.retain(|it| it.name != name);
            stored.save(&system)?;
            outln!("Removed {}.", escape(&name))?;
            Ok(Exit::Done)
        }
    }
}

const NO_SUCH_CHANNEL: &str = "there is no such channel: see `vetogate notify list`";

fn list(channels: &[NotifyChannel], queue: &BlockingQueue, json: bool) -> Result<Exit> {
    let mut rows = Vec::new();
    for channel in channels {
        let failure = queue.failure(&channel.id())?;
        if json {
            let (NotifyChannel { name, signer, .. }, to) = (channel, channel.destination());
            rows.push(json!({"name": name, "to": to, "signer": signer, "failure": failure}));
        } else {
            show(channel, failure.map(|it| format!("{} (try {})", it.why, it.attempts)))?;
        }
    }
    if json {
        print_json(&rows)?;
    } else if channels.is_empty() {
        outln!("There are no channels. Add one with `vetogate notify add`.")?;
    }
    Ok(Exit::Done)
}

fn show(channel: &NotifyChannel, fault: Option<String>) -> Result<()> {
    let whose = channel.signer.as_ref().map(|name| format!(", for {name}")).unwrap_or_default();
    let state = match fault {
        Some(why) => format!("{} {}", paint(BAD, "failing:"), escape(&why)),
        None => paint(GOOD, "ok"),
    };
    let what = escape(&format!("{:<16} {}{whose}", channel.name, channel.destination()));
    Ok(outln!("{what}  {state}")?)
}

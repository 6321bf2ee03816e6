use anyhow::Result;
use url::Url;
use vetogate_authority::ProjectPolicy;
use vetogate_queue::Hosted;
use vetogate_requests::access;
use vetogate_requests::remote::Remote;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::terminal::{BAD, Exit, GOOD, paint, print_json, read_secret};

/// Send this project's requests to an inbox on another machine
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Use these servers. The token is asked for, or read from standard input
    Set {
        /// One address, or one for each server that shares the database
        #[arg(value_name = "URL", required = true)]
        servers: Vec<Url>,
    },
    /// Show the servers, and check that the token works
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Go back to the queue on this machine
    Remove,
    /// Print the project's name and signers as JSON, for `vetogate token create --card`
    Card,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let card = card(&system)?;
    match args.command {
        Command::Set { servers } => {
            let change = access::connect(&system, &card, servers, &read_secret("Token")?)?;
            outln!("{}.", escape(&change))?;
        }
        Command::Status { json } => {
            return status(Remote::load(&system, &card.trust.project)?, json);
        }
        Command::Remove => {
            access::disconnect(&system, &card)?;
            outln!("Requests for {} stay on this machine.", escape(&card.title))?;
        }
        Command::Card => print_json(&card)?,
    }
    Ok(Exit::Done)
}

/// The accepted policy of the project in the current folder.
pub fn project(system: &System) -> Result<ProjectPolicy> {
    Ok(access::guarded_project(system, &std::env::current_dir()?)?)
}

pub fn card(system: &System) -> Result<Hosted> {
    Ok(access::card_of(&project(system)?)?)
}

fn status(remote: Option<Remote>, json: bool) -> Result<Exit> {
    let servers = remote.as_ref().map(Remote::origins).unwrap_or_default();
    let identity = remote.as_ref().map(Remote::identity).transpose();
    let fault = identity.as_ref().err().map(ToString::to_string);
    match (&identity, json) {
        (_, true) => print_json(&serde_json::json!({"servers": servers, "fault": fault}))?,
        (Ok(None), _) => outln!("Requests stay on this machine.")?,
        (Ok(Some(token)), _) => {
            outln!("{} {}, as {}", paint(GOOD, "ok"), servers.join(", "), escape(&token.name))?;
        }
        (Err(error), _) => outln!("{} {}", paint(BAD, "failing"), escape(&error.to_string()))?,
    }
    Ok(if fault.is_some() { Exit::Refused } else { Exit::Done })
}

use anyhow::{Context, Result, ensure};
use url::Url;
use vetogate_authority::{Charter, Gate, Log, LogEntry, Status};
use vetogate_queue::Hosted;
use vetogate_server::relay::Remote;
use vetogate_sys::Places;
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
    let places = Places::from_env()?;
    let Hosted { title, trust } = &card(&places)?;
    match args.command {
        Command::Set { servers } => {
            let remote = Remote::new(servers, &read_secret("Token")?)?;
            let identity = remote.identity()?;
            ensure!(identity.project == trust.project, "that token is for another project");
            remote.save(&places, &trust.project)?;
            let news = format!("Requests for {title} go to {}", origins(&remote).join(", "));
            outln!("{}.", escape(&news))?;
            log(&places, news, Status::Accepted)?;
        }
        Command::Status { json } => return status(Remote::load(&places, &trust.project)?, json),
        Command::Remove => {
            if Remote::forget(&places, &trust.project)? {
                log(&places, format!("the remote inbox of {title}"), Status::Removed)?;
            }
            outln!("Requests for {} stay on this machine.", escape(title))?;
        }
        Command::Card => print_json(&card(&places)?)?,
    }
    Ok(Exit::Done)
}

/// Logs a change to who can reach an inbox.
pub fn log(places: &Places, item: String, to: Status) -> Result<u64> {
    let entry = LogEntry { actor: vetogate_gate::person(), ..LogEntry::new(Gate::Setup, item, to) };
    Ok(Log::new(places).append(&entry)?)
}

/// The accepted policy of the project in the working directory.
pub fn charter(places: &Places) -> Result<Charter> {
    let charter = vetogate_gate::charter_at(places, &std::env::current_dir()?)?;
    charter.context("this folder is not guarded: run `vetogate init` in the project first")
}

/// What a server must know of the project in the working directory.
pub fn card(places: &Places) -> Result<Hosted> {
    let charter = charter(places)?;
    let trust = charter.trust();
    ensure!(
        !trust.signers.is_empty(),
        "the project has no signer: add one with `vetogate signer add`"
    );
    Ok(Hosted { title: charter.title(), trust })
}

fn origins(remote: &Remote) -> Vec<String> {
    remote.servers.iter().map(|server| server.origin().ascii_serialization()).collect()
}

fn status(remote: Option<Remote>, json: bool) -> Result<Exit> {
    let servers = remote.as_ref().map(origins).unwrap_or_default();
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

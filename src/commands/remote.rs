use anyhow::{Context, Result, ensure};
use url::Url;
use vetogate_authority::{Checkpoint, Log, LogEntry, LogStatus, ProjectPolicy};
use vetogate_queue::Hosted;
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
    let Hosted { title, trust } = &card(&system)?;
    match args.command {
        Command::Set { servers } => {
            let remote = Remote::new(servers, &read_secret("Token")?)?;
            let identity = remote.identity()?;
            ensure!(identity.project == trust.project, "that token is for another project");
            remote.save(&system, &trust.project)?;
            let news = format!("Requests for {title} go to {}", origins(&remote).join(", "));
            outln!("{}.", escape(&news))?;
            log(&system, news, LogStatus::Accepted)?;
        }
        Command::Status { json } => return status(Remote::load(&system, &trust.project)?, json),
        Command::Remove => {
            if Remote::forget(&system, &trust.project)? {
                log(&system, format!("the remote inbox of {title}"), LogStatus::Removed)?;
            }
            outln!("Requests for {} stay on this machine.", escape(title))?;
        }
        Command::Card => print_json(&card(&system)?)?,
    }
    Ok(Exit::Done)
}

/// Logs a change to who can reach an inbox.
pub fn log(system: &System, item: String, to: LogStatus) -> Result<u64> {
    let entry = LogEntry {
        actor: vetogate_authority::person(),
        ..LogEntry::new(Checkpoint::Setup, item, to)
    };
    Ok(Log::new(system).append(&entry)?)
}

/// The accepted policy of the project in the working directory.
pub fn project(system: &System) -> Result<ProjectPolicy> {
    let project = vetogate_authority::project_at(system, &std::env::current_dir()?)?;
    project.context("this folder is not guarded: run `vetogate init` in the project first")
}

/// What a server must know of the project in the working directory.
pub fn card(system: &System) -> Result<Hosted> {
    let project = project(system)?;
    let trust = project.trust();
    ensure!(
        !trust.signers.is_empty(),
        "the project has no signer: add one with `vetogate signer add`"
    );
    Ok(Hosted { title: project.title(), trust })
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

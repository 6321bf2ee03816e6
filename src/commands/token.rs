use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser as NonEmpty;
use vetogate_queue::{BlockingQueue, Hosted};
use vetogate_requests::access::{ServerTokens, read_card, who_decides};
use vetogate_sys::System;
use vetogate_text::escape;

use super::remote;
use crate::database::Database;
use crate::terminal::{DIM, Exit, paint, print_json};

/// Let agents on other machines file requests with this server
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    database: Database,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a token for one project, and print it once
    Create {
        /// What to call it, such as the machine that will hold it
        #[arg(value_parser = NonEmpty::new())]
        name: String,
        #[command(flatten)]
        project: ProjectFlag,
    },
    /// List the tokens, without their secrets
    List,
    /// End a token at once
    Revoke { name: String },
    /// Bring the server's list of a project's signers up to date
    Signers(ProjectFlag),
}

#[derive(clap::Args)]
struct ProjectFlag {
    /// What `vetogate remote card` printed for the project [default: the project here]
    #[arg(long, value_name = "FILE")]
    card: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let queue = BlockingQueue::open(&args.database.location(&system), &system.clock)?;
    let tokens = ServerTokens { system: &system, queue: &queue };
    match args.command {
        Command::Create { name, project } => {
            let hosted = project.card(&system)?;
            let secret = tokens.create(&name, &hosted)?;
            if args.json {
                let project = &hosted.trust.project;
                print_json(
                    &serde_json::json!({"name": name, "project": project, "token": secret}),
                )?;
            } else {
                outln!("{secret}")?;
                cliclack::log::remark(format!(
                    "{}\nThe token is not shown again. Give it to `vetogate remote set` on the \
                     agent's machine.",
                    who_decides(&hosted)
                ))?;
            }
        }
        Command::Signers(project) => {
            let hosted = project.card(&system)?;
            tokens.update_signers(&hosted)?;
            if args.json { print_json(&hosted)? } else { outln!("{}", who_decides(&hosted))? }
        }
        Command::Revoke { name } => {
            tokens.revoke(&name)?;
            outln!("Revoked {}.", escape(&name))?;
        }
        Command::List if args.json => print_json(&queue.tokens()?)?,
        Command::List => list(&queue)?,
    }
    Ok(Exit::Done)
}

impl ProjectFlag {
    fn card(&self, system: &System) -> Result<Hosted> {
        match &self.card {
            Some(file) => Ok(read_card(file)?),
            None => remote::card(system).context("without --card, a project must be here"),
        }
    }
}

fn list(queue: &BlockingQueue) -> Result<()> {
    let (tokens, projects) = (queue.tokens()?, queue.hosted()?);
    if tokens.is_empty() {
        outln!("There are no tokens.")?;
    }
    for token in tokens {
        let project = projects.iter().find(|it| it.trust.project == token.project);
        let title = escape(project.map_or(&token.project, |it| &it.title));
        let (verb, time) = token.revoked.map_or(("created", token.created), |at| ("revoked", at));
        let when = paint(DIM, format!("{verb} {}", time.strftime("%F")));
        outln!("{:<20} {title:<20} {when}", escape(&token.name))?;
    }
    Ok(())
}

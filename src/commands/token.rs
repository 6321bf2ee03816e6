use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser as NonEmpty;
use vetogate_authority::LogStatus;
use vetogate_queue::{BlockingQueue, Hosted};
use vetogate_sys::{System, files};
use vetogate_text::{escape, plain};

use super::remote;
use crate::database::Database;
use crate::terminal::{DIM, Exit, paint, print_json};

const MOST_CARD_BYTES: usize = 1 << 20;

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
    let log = |item, to| remote::log(&system, item, to);
    match args.command {
        Command::Create { name, project } => {
            let hosted = project.host(&system, &queue)?;
            let secret = queue.create_token(&name, &hosted.trust.project)?;
            log(format!("token {name} for {}", hosted.title), LogStatus::Accepted)?;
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
                    deciders(&hosted)
                ))?;
            }
        }
        Command::Signers(project) => {
            let hosted = project.host(&system, &queue)?;
            log(deciders(&hosted), LogStatus::Accepted)?;
            if args.json { print_json(&hosted)? } else { outln!("{}", deciders(&hosted))? }
        }
        Command::Revoke { name } => {
            queue.revoke_token(&name)?;
            log(format!("token {name}"), LogStatus::Revoked)?;
            outln!("Revoked {}.", escape(&name))?;
        }
        Command::List if args.json => print_json(&queue.tokens()?)?,
        Command::List => list(&queue)?,
    }
    Ok(Exit::Done)
}

impl ProjectFlag {
    fn host(&self, system: &System, queue: &BlockingQueue) -> Result<Hosted> {
        let hosted = match &self.card {
            Some(path) => read(path).with_context(|| format!("{} is no card", path.display()))?,
            None => remote::card(system).context("without --card, a project must be here")?,
        };
        queue.host(&hosted)?;
        Ok(hosted)
    }
}

fn read(card: &Path) -> Result<Hosted> {
    let text = String::from_utf8(files::read_all(std::fs::File::open(card)?, MOST_CARD_BYTES)?)?;
    Ok(serde_json::from_str(&plain(text))?)
}

fn deciders(Hosted { title, trust }: &Hosted) -> String {
    let names: std::collections::BTreeSet<_> = trust.signers.iter().map(|it| &*it.name).collect();
    escape(&format!("Requests for {title} go to: {}.", Vec::from_iter(names).join(", ")))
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

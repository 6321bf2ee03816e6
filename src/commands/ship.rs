use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

use anyhow::Result;
use jiff::SignedDuration;
use serde_json::json;
use vetogate_ship::publish::{Ending, Publication, PublishError, PublishOptions, ShipChoice};
use vetogate_text::{escape, escape_lines};

use crate::filing;
use crate::key::KeyFlag;
use crate::setup::usage;
use crate::shipping::TerminalOperator;
use crate::terminal::{Exit, GOOD, WARN, paint, print_json};

/// Build, check, sign and publish a site, a newsletter or a single post
#[derive(clap::Args)]
pub struct Args {
    /// A [ship.NAME] section of the policy, or a file or folder to post by hand [default: your site]
    #[arg(value_name = "NAME|PATH")]
    name: Option<String>,
    /// What to send, where the section names no artifact
    path: Option<PathBuf>,
    #[command(flatten)]
    key: KeyFlag,
    /// Sign in an inbox, such as on your phone, and not at this prompt
    #[arg(long, conflicts_with = "key")]
    inbox: bool,
    /// How long to wait for a signature from an inbox before exiting with 3, such as 10m
    #[arg(long, value_name = "TIME")]
    wait: Option<SignedDuration>,
    /// Ship it although exactly this has been shipped before
    #[arg(long)]
    again: bool,
    /// Run changed build and deploy scripts without asking. The changes are still shown
    #[arg(long, short)]
    yes: bool,
    /// Print the result as JSON, and all else on standard error
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let choice = match ShipChoice::of(&filing, args.name.as_deref(), args.path.as_deref()) {
        Err(PublishError::Usage(advice)) => return usage(&escape_lines(&advice)),
        choice => choice?,
    };
    let item = choice.item.name.clone();
    let is_attended = io::stdin().is_terminal() || args.inbox;
    let usual = is_attended.then(|| filing.project.policy.approvals().wait);
    let wait =
        args.wait.map(|wait| wait.try_into().unwrap_or_default()).or(usual).unwrap_or_default();
    let options = PublishOptions { wait, again: args.again, accepts_scripts: args.yes };
    let operator = TerminalOperator { filing: &filing, key: &args.key, prefers_inbox: args.inbox };
    // The error becomes plain text, since a broken pipe would otherwise exit with 0.
    let publish = || {
        Publication::new(&filing, choice, &operator, options).run().map_err(|it| it.with_causes())
    };
    let ending = if args.json { aside(publish)? } else { publish() };
    if args.json {
        let result = match &ending {
            Ok(ending) => json!(ending),
            Err(reason) => json!({"state": "failed", "reason": reason}),
        };
        print_json(&filing::joined(json!({"version": 1, "item": item}), result))?;
    }
    let ending = ending.map_err(anyhow::Error::msg)?;
    if !args.json {
        report(&ending)?;
    }
    Ok(if matches!(ending, Ending::Waiting { .. }) { Exit::Waiting } else { Exit::Done })
}

/// Runs `work` with standard output redirected to standard error, also for child processes.
fn aside<T>(work: impl FnOnce() -> T) -> Result<T> {
    let output = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    let done = work();
    io::stdout().flush()?;
    rustix::stdio::dup2_stdout(output)?;
    Ok(done)
}

fn report(ending: &Ending) -> Result<()> {
    let (style, word, rest) = match ending {
        Ending::Waiting { request } => (
            WARN,
            "Not shipped yet.",
            format!("Approve request {request} in your inbox, then run this command again."),
        ),
        Ending::AlreadyLive { url } => {
            (GOOD, "Nothing to ship.", format!("{url} serves exactly this."))
        }
        Ending::HandedOver { copy, .. } => (
            GOOD,
            "Ready to post.",
            format!("This is the copy that you signed: {}", copy.display()),
        ),
        Ending::Deployed { .. } => {
            (GOOD, "Shipped.", "It has no `url`, so nothing was fetched to confirm it.".into())
        }
        Ending::Live { url, fetched, of, .. } => (
            GOOD,
            "Live.",
            format!("{url} serves what you signed. Addresses fetched: {fetched} of {of}."),
        ),
    };
    Ok(outln!("{} {}", paint(style, word), escape(&rest))?)
}

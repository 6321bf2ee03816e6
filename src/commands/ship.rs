use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vetogate_text::{escape, escape_lines};

use crate::filing;
use crate::setup::usage;
use crate::shipping::{Choice, Ending, Options, Release};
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
    options: Options,
    /// Print the result as JSON, and all else on standard error
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let choice = match Choice::of(&filing, args.name.as_deref(), args.path.as_deref())? {
        Ok(choice) => choice,
        Err(advice) => return usage(&escape_lines(&advice)),
    };
    let item = choice.item.name.clone();
    let release = Release::new(&filing, choice, &args.options);
    let ending = if args.json { aside(|| release.run())? } else { release.run() };
    if args.json {
        let result = match &ending {
            Ok(ending) => json!(ending),
            Err(error) => json!({"state": "failed", "reason": format!("{error:#}")}),
        };
        let mut all = json!({"version": 1, "item": item});
        all.as_object_mut()
            .into_iter()
            .zip(result.as_object())
            .for_each(|(all, it)| all.extend(it.clone()));
        print_json(&all)?;
    }
    // As plain text, so that a closed pipe cannot pass for a release that went out.
    let ending = ending.map_err(|error| anyhow::anyhow!("{error:#}"))?;
    if !args.json {
        report(&ending)?;
    }
    Ok(if matches!(ending, Ending::Waiting { .. }) { Exit::Waiting } else { Exit::Done })
}

/// Does the work with standard output led to standard error, for the programs that it starts too.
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

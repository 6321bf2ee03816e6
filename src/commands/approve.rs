use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Map, Value};
use vetogate_requests::{ApprovalTerms, Reach};
use vetogate_text::duration;

use crate::deciding::{Deciding, sign_here};
use crate::filing;
use crate::records::overturn;
use crate::terminal::Exit;

/// Sign a yes to requests
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    deciding: Deciding,
    /// Feedback for the agent, and the record of why; a plan needs one
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Put your own answer in place of one of a plan's; give it once for each
    #[arg(long, value_name = "NUMBER=TEXT", value_parser = overturn)]
    #[arg(conflicts_with_all = ["command", "arguments", "join"])]
    overturn: Vec<(String, String)>,
    /// Sign for files that you changed by hand, exactly as they are now
    #[arg(long, value_name = "PATH", num_args = 1..)]
    #[arg(conflicts_with_all = ["numbers", "overturn", "Terms"])]
    mine: Vec<PathBuf>,
    #[command(flatten)]
    terms: Terms,
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct Terms {
    /// Run this command in place of the agent's
    #[arg(long, value_name = "COMMAND")]
    command: Option<String>,
    /// Run the tool with this JSON object as its whole input
    #[arg(long, value_name = "JSON", value_parser = object)]
    arguments: Option<Map<String, Value>>,
    /// Also allow the same rule and target for the rest of this agent session
    #[arg(long)]
    session: bool,
    /// Also allow the same rule and target for this long: 30m, 2h, 7d
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// Add your signature to the approval that another signer began, on their terms
    #[arg(long, conflicts_with = "reason")]
    join: bool,
}

fn object(text: &str) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_str(text)
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    duration::parse(text).ok_or("give a time such as 30m, 2h or 7d")
}

pub fn run(Args { deciding, reason, overturn, mine, terms }: Args) -> Result<Exit> {
    if !mine.is_empty() {
        let filing = filing::here()?;
        return sign_here(&filing, &filing.hand_edits(&mine)?, &deciding.key, reason.as_deref());
    }
    let Terms { command, arguments, session, time, join } = terms;
    let reach = if session { Reach::Session } else { time.map_or(Reach::Once, Reach::For) };
    let terms = ApprovalTerms { reach, command, arguments, overturned: overturn, joins: join };
    deciding.decide(reason.as_deref(), |request| Ok(terms.reply_to(request)?))
}

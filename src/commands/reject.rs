use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use vetogate_requests::Reply;

use crate::deciding::Deciding;
use crate::terminal::Exit;

/// Sign a no to requests, which sends them back to the agent
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    deciding: Deciding,
    /// What the agent is told, and the record of why
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    reason: String,
    /// Also deny the same effect and target, however spelled, for the rest of that agent session
    #[arg(long)]
    kill: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let reply = if args.kill { Reply::Kill } else { Reply::SendBack };
    args.deciding.decide(Some(&args.reason), |_| Ok(reply.clone()))
}

use anyhow::Result;
use vetogate_requests::Reply;

use crate::deciding::Deciding;
use crate::terminal::Exit;

/// Take back the decisions on requests, as far as they have not been used
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    deciding: Deciding,
    /// Why you have changed your mind, for the log
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    args.deciding.decide(args.reason.as_deref(), |_| Ok(Reply::Revoke))
}

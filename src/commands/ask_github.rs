use anyhow::Result;
use vetogate_gate::github::{Inquiry, Outcome};
use vetogate_verify::github::{Forge, RateLimited};

use crate::terminal::{Exit, print_json};

/// Find out for the hook whether a plan's pull request is approved
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_args: Args) -> Result<Exit> {
    let Inquiry { policy, path, text, branch } = serde_json::from_reader(std::io::stdin().lock())?;
    let found = Forge::of_plans(&policy).and_then(|forge| forge.plan(&path, &text, &branch));
    print_json(&match found {
        Ok(Ok(_)) => Outcome::Approved,
        Ok(Err(why)) => Outcome::Lacking(why),
        Err(error) => match error.downcast_ref() {
            Some(&RateLimited(until)) => Outcome::RateLimited { why: error.to_string(), until },
            None => Outcome::Lacking(format!("GitHub could not be asked: {error:#}")),
        },
    })?;
    Ok(Exit::Done)
}

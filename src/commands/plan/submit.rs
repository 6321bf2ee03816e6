use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vetogate_policy::sections::decisions::Tier;
use vetogate_requests::Filing;
use vetogate_requests::records::SubmittedPlan;
use vetogate_text::escape;

use crate::filing::{self, FilingFlags};
use crate::records;
use crate::terminal::{Exit, print_json};

/// Check a plan and put it before a person; run it again to hear the answer
#[derive(clap::Args)]
pub struct Args {
    /// The plan, as `vetogate plan new` began it
    file: PathBuf,
    /// Ask for a signature even where the policy's tier takes none
    #[arg(long)]
    sign: bool,
    #[command(flatten)]
    filing: FilingFlags,
}

pub fn run(Args { file, sign, filing: flags }: Args) -> Result<Exit> {
    let filing = filing::here()?;
    match SubmittedPlan::read(&filing, &file, &flags.actor, sign)? {
        SubmittedPlan::ToSign(shown) => return records::file_and_report(&filing, &shown, &flags),
        SubmittedPlan::Unsigned { tier, lacks } => {
            report_unsigned(&filing, tier, lacks.as_deref(), flags.json)?;
            return Ok(if lacks.is_some() { Exit::Waiting } else { Exit::Done });
        }
        SubmittedPlan::Signed(record) if flags.json => print_json(&record)?,
        SubmittedPlan::Signed(record) => {
            outln!("The plan is approved.")?;
            records::print(&record)?;
        }
    }
    Ok(Exit::Done)
}

fn report_unsigned(filing: &Filing, tier: Tier, lacks: Option<&str>, as_json: bool) -> Result<()> {
    if as_json {
        let state = if lacks.is_some() { "waiting" } else { "in-force" };
        return print_json(&json!({ "version": 1, "state": state, "tier": tier, "reason": lacks }));
    }
    let Some(lacks) = lacks else {
        return Ok(outln!("The plan is complete, and in force at the tier `{tier}`.")?);
    };
    outln!("The plan is complete, and {}.", escape(lacks))?;
    if tier == Tier::Github && filing.store()?.is_separate() {
        let path = escape(filing.project.policy.decisions().path);
        outln!(
            "An agent cannot commit in {path}. Open that pull request from a clone of your own."
        )?;
    }
    Ok(())
}

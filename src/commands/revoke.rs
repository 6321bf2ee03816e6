use anyhow::Result;
use vetogate_requests::{DecisionInForce, Reply, Requests};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::deciding::Deciding;
use crate::terminal::{BOLD, Exit, GOOD, paint};

/// Take back the decisions on requests, as far as they have not been used
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    deciding: Deciding,
    /// Why you have changed your mind, for the log
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(mut args: Args) -> Result<Exit> {
    let requests = Requests::new(&System::from_env()?);
    // Opening the queue finishes any decision that a crash has left half made.
    requests.queue()?;
    for number in Vec::from_iter(args.deciding.numbers.extract_if(.., |it| requests.is_lost(*it))) {
        for lost in requests.decisions_on_lost(number)? {
            args.revoke_without_request(&requests, number, &lost)?;
        }
    }
    if args.deciding.numbers.is_empty() {
        return Ok(Exit::Done);
    }
    args.deciding.decide(args.reason.as_deref(), |_| Ok(Reply::Revoke))
}

impl Args {
    /// A decision stays in force when its queue is lost, so it must be revocable without the queue.
    fn revoke_without_request(
        &self,
        requests: &Requests,
        number: u64,
        lost: &DecisionInForce,
    ) -> Result<()> {
        let (statement, signers) =
            requests.draft_revocation(&lost.decision, self.reason.as_deref())?;
        outln!(
            "{} {}",
            paint(BOLD, format_args!("Request {number}")),
            escape(&format!("in {} {}", lost.project, lost.consequence))
        )?;
        outln!(
            "{} {}\n",
            paint(BOLD, "Your signature takes back the decision that"),
            escape(&lost.terms)
        )?;
        let key = self.deciding.key.unlock(requests.system(), &signers)?;
        requests.submit_revocations(&key.sign(statement)?)?;
        Ok(outln!("{}", paint(GOOD, format!("Request {number} is revoked.")))?)
    }
}

use anyhow::{Result, bail, ensure};
use vetogate_queue::Error::NotFound;
use vetogate_requests::{DecisionInForce, Reply, Requests};
use vetogate_sign::Statement;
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
    let queue = requests.queue()?;
    let is_lost = |number: &mut u64| matches!(queue.get(*number), Err(NotFound(_)));
    for number in Vec::from_iter(args.deciding.numbers.extract_if(.., is_lost)) {
        let mut grants = requests.grants()?;
        grants.retain(|grant| grant.request == Some(number));
        ensure!(!grants.is_empty(), NotFound(number));
        grants
            .iter()
            .try_for_each(|grant| args.revoke_without_request(&requests, number, grant))?;
    }
    if args.deciding.numbers.is_empty() {
        return Ok(Exit::Done);
    }
    args.deciding.decide(args.reason.as_deref(), |_| Ok(Reply::Revoke))
}

impl Args {
    /// A decision outlasts its queue, so it can be taken back without that.
    fn revoke_without_request(
        &self,
        requests: &Requests,
        number: u64,
        grant: &DecisionInForce,
    ) -> Result<()> {
        let (system, decision) = (requests.system(), &grant.decision);
        if decision.kind.rules().is_recorded {
            bail!("request {number} is not in the queue: use `vetogate plan revoke` on its record");
        }
        outln!(
            "{} {}",
            paint(BOLD, format_args!("Request {number}")),
            escape(&format!("in {} {}", grant.project, grant.consequence))
        )?;
        outln!(
            "{} {}\n",
            paint(BOLD, "Your signature takes back the decision that"),
            escape(&grant.terms)
        )?;
        let mut signers = requests.trust(&decision.project)?.signers;
        signers.retain(|signer| signer.may_sign(decision.kind));
        let statement =
            Statement::new(vec![decision.revocation(self.reason.as_deref())?], system.now())?;
        requests
            .submit_revocations(&self.deciding.key.unlock(system, &signers)?.sign(statement)?)?;
        Ok(outln!("{}", paint(GOOD, format!("Request {number} is revoked.")))?)
    }
}

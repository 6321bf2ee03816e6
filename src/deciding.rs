//! Deciding requests from the command line: show all, sign once, submit.

use std::collections::BTreeSet;

use anyhow::Result;
use vetogate_authority::DecisionStatus;
use vetogate_queue::Request;
use vetogate_requests::{Filing, Reply, Requests, UnsignedBatch, begins_another_approval, terms};
use vetogate_sign::{RequestBody, RequestState};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::key::KeyFlag;
use crate::terminal::{BOLD, Exit, GOOD, WARN, paint};
use crate::view;

#[derive(clap::Args)]
pub struct Deciding {
    /// The requests' numbers; one signature covers them all
    #[arg(required = true, value_name = "NUMBER")]
    pub numbers: Vec<u64>,
    #[command(flatten)]
    pub key: KeyFlag,
}

impl Deciding {
    pub fn decide(
        &self,
        feedback: Option<&str>,
        reply: impl Fn(&Request) -> Result<Reply>,
    ) -> Result<Exit> {
        let system = System::from_env()?;
        let (requests, mut replies) = (Requests::new(&system), Vec::new());
        for &number in BTreeSet::from_iter(&self.numbers) {
            let request = requests.queue()?.get(number)?;
            let reply = reply(&request)?;
            replies.push((request, reply));
        }
        let batch = requests.prepare(replies, feedback)?;
        // With several keys on this machine, use one whose signature is still missing.
        let mut signers = batch.yet_to_sign();
        if !matches!(self.key.find(&system, &signers), Ok(Some(_))) {
            signers.clone_from(&batch.signers);
        }
        show(&batch)?;
        let signed = self.key.unlock(&system, &signers)?.sign(batch.statement)?;
        let mut exit = Exit::Done;
        let submitted = requests.submit(&signed)?;
        let statuses = requests.statuses(submitted.iter().filter(|it| it.revoked.is_some()));
        let used = statuses.into_iter().flatten().filter(|it| it.status == DecisionStatus::Used);
        let too_late: BTreeSet<_> = used.map(|it| it.number).collect();
        for Request { number, state, shown, decided, revoked, .. } in submitted {
            if matches!(state, RequestState::Waiting | RequestState::Expired) {
                let signed = paint(WARN, format!("Request {number} has your signature."));
                outln!("{signed} It takes {}.", shown.quorum)?;
                exit = Exit::Waiting;
                continue;
            }
            outln!("{}", paint(GOOD, format!("Request {number} is {state}.")))?;
            if too_late.contains(&number) {
                outln!(
                    "{}",
                    paint(WARN, "It had already been used, and this does not undo that.")
                )?;
            }
            if let Some(ruling) = revoked.or(decided) {
                crate::records::print_record_of(&system, &shown, ruling.claim.id)?;
            }
        }
        Ok(exit)
    }
}

/// Files `shown` on this machine, and has the person at the terminal approve it.
pub fn sign_here(
    filing: &Filing,
    shown: &RequestBody,
    key: &KeyFlag,
    reason: Option<&str>,
) -> Result<Exit> {
    filing.ensure_signer(shown.content.kind())?;
    let numbers = vec![filing.requests.file_here(shown)?];
    Deciding { numbers, key: KeyFlag { key: key.key.clone() } }
        .decide(reason, |_| Ok(Reply::APPROVE))
}

fn show(batch: &UnsignedBatch) -> Result<()> {
    for (request, decision) in batch.decisions() {
        view::print(request)?;
        outln!("{} {}", paint(BOLD, "Your signature"), escape(&terms(decision)))?;
        if let Some(reason) = &decision.reason {
            outln!("{} {}", paint(BOLD, "with the reason:"), escape(reason))?;
        }
        if begins_another_approval(request, decision) {
            outln!(
                "Signatures add up only on the same terms and reason, so this begins a new approval. `--join` adds to the other."
            )?;
        }
        outln!()?;
    }
    Ok(())
}

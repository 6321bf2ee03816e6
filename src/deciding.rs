//! Deciding requests from the command line: show all, sign once, submit.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, ensure};
use vetogate_queue::Request;
use vetogate_requests::{Choice, Filing, Reply, Requests, terms};
use vetogate_sign::{RequestBody, RequestState, Signer, Statement};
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
        let inbox = Requests::new(&system);
        let (mut requests, mut choices) = (Vec::new(), Vec::new());
        for &number in BTreeSet::from_iter(&self.numbers) {
            let request = inbox.queue()?.get(number)?;
            choices.push(Choice {
                number,
                reply: reply(&request)?,
                feedback: feedback.map(str::to_owned),
            });
            requests.push(request);
        }
        let statement = inbox.draft(&choices)?;
        let mut signers = able_signers(&inbox, &requests)?;
        let awaited = yet_to_sign(&signers, &requests, &statement);
        if matches!(self.key.find(&system, &awaited), Ok(Some(_))) {
            signers = awaited;
        }
        show(&requests, &statement)?;
        let signed = self.key.unlock(&system, &signers)?.sign(statement)?;
        let mut exit = Exit::Done;
        for Request { number, state, shown, decided, revoked, .. } in inbox.submit(&signed)? {
            if matches!(state, RequestState::Waiting | RequestState::Expired) {
                let signed = paint(WARN, format!("Request {number} has your signature."));
                outln!("{signed} It takes {}.", shown.quorum)?;
                exit = Exit::Waiting;
                continue;
            }
            outln!("{}", paint(GOOD, format!("Request {number} is {state}.")))?;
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

fn show(requests: &[Request], statement: &Statement) -> Result<()> {
    for (request, decision) in requests.iter().zip(statement.claims()) {
        ensure!(
            decision.shown == request.shown.digest(),
            "request {} has just been altered",
            request.number
        );
        view::print(request)?;
        outln!("{} {}", paint(BOLD, "Your signature"), escape(&terms(decision)))?;
        if let Some(reason) = &decision.reason {
            outln!("{} {}", paint(BOLD, "with the reason:"), escape(reason))?;
        }
        let joins = request.pending.iter().any(|begun| begun.claim == *decision);
        if decision.outcome.is_approval() && !request.pending.is_empty() && !joins {
            outln!(
                "Signatures add up only on the same terms and reason, so this begins a new approval. `--join` adds to the other."
            )?;
        }
        outln!()?;
    }
    Ok(())
}

/// Those of `signers` whose signature is not on these decisions already.
fn yet_to_sign(signers: &[Signer], requests: &[Request], statement: &Statement) -> Vec<Signer> {
    let begun = requests.iter().flat_map(|request| &request.pending);
    let joined = begun.filter(|begun| statement.claims().contains(&begun.claim));
    let signed: BTreeSet<_> = joined.flat_map(|begun| &begun.signers).collect();
    signers.iter().filter(|signer| !signed.contains(&signer.name)).cloned().collect()
}

/// The signers who may decide every one of the requests.
fn able_signers(inbox: &Requests, requests: &[Request]) -> Result<Vec<Signer>> {
    let (mut able, mut seen) = (None::<Vec<Signer>>, HashSet::new());
    for request in
        requests.iter().filter(|it| seen.insert((&it.shown.project, it.shown.content.kind())))
    {
        let mut signers = inbox.trust(&request.shown.project)?.signers;
        ensure!(
            !signers.is_empty(),
            "request {} has no signer here: run `vetogate signer add` in its project",
            request.number
        );
        signers.retain(|signer| {
            signer.may_sign(request.shown.content.kind())
                && able.as_ref().is_none_or(|able| able.iter().any(|it| it.key == signer.key))
        });
        ensure!(
            !signers.is_empty(),
            "no signer may decide request {} and all before it",
            request.number
        );
        able = Some(signers);
    }
    Ok(able.unwrap_or_default())
}

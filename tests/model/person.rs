//! A signer, at the machine that holds the queue. An error means that they were told of a failure.

use std::time::Duration;

use anyhow::{Result, ensure};
use vetogate_authority::Pause;
use vetogate_queue::Error::NotFound;
use vetogate_requests::{Choice, Reach, Reply, Requests};
use vetogate_sign::private::SigningKey;
use vetogate_sign::{Decision, Kind, RequestBody, Signed, Statement};
use vetogate_sys::System;

use crate::model::Verdict;

pub struct Person<'a> {
    pub system: System,
    pub key: &'a SigningKey,
}

impl Person<'_> {
    fn requests(&self) -> Requests {
        Requests::new(&self.system)
    }

    pub fn sign(&self, number: u64, shown: &RequestBody, verdict: Verdict) -> Result<Signed> {
        let approve = |reach| Reply::Approve { reach, arguments: None };
        let reply = match (verdict, shown.content.kind()) {
            (Verdict::Kill, _) => Reply::Kill,
            (Verdict::ForSession, Kind::Call) => approve(Reach::Session),
            (Verdict::ForATime, Kind::Call) => approve(Reach::For(Duration::from_hours(3))),
            _ => Reply::APPROVE,
        };
        let requests = self.requests();
        ensure!(requests.queue()?.get(number)?.shown == *shown, "the queue was replaced");
        self.sign_reply(&requests, number, reply)
    }

    fn sign_reply(&self, requests: &Requests, number: u64, reply: Reply) -> Result<Signed> {
        let choice = Choice { number, reply, feedback: Some("A reason.".to_owned()) };
        Ok(self.key.sign(requests.draft(&[choice])?)?)
    }

    pub fn submit(&self, signed: &Signed) -> Result<()> {
        Ok(self.requests().submit(signed).map(drop)?)
    }

    pub fn revoke(&self, decision: &Decision) -> Result<()> {
        let (requests, number) = (self.requests(), decision.request.unwrap());
        match requests.queue()?.get(number) {
            Err(NotFound(_)) => {
                ensure!(!decision.kind.rules().is_recorded, "that takes `plan revoke`");
                let revocation = vec![decision.revocation(None)?];
                let statement = Statement::new(revocation, self.system.now())?;
                Ok(requests.submit_revocations(&self.key.sign(statement)?)?)
            }
            request => {
                let decided = request?.decided.map(|it| it.claim.id);
                ensure!(decided == Some(decision.id), "the queue was replaced");
                self.submit(&self.sign_reply(&requests, number, Reply::Revoke)?)
            }
        }
    }

    pub fn pause(&self) -> Result<()> {
        Ok(Pause::begin(&self.system, "ada").map(drop)?)
    }

    pub fn resume(&self) -> Result<()> {
        let Some(pause) = Pause::current(&self.system)? else { return Ok(()) };
        // A server that has no project of its own has no signer, and takes a person's word.
        if pause.end_unsigned(&self.system, "ada").is_ok() {
            return Ok(());
        }
        let requests = self.requests();
        let number = requests.request_resume()?.unwrap();
        self.submit(&self.sign_reply(&requests, number, Reply::APPROVE)?)
    }
}

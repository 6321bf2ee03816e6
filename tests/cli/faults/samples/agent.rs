//! An agent and a person at the time when a sample was made, through the libraries.

use std::time::Duration;

use vetogate_authority::{
    Authority, CallAnswer, CallRequest, Checkpoint, DecisionStatus, LogEntry, LogStatus,
};
use vetogate_queue::{BlockingQueue, Location};
use vetogate_requests::{Choice, Filing, Reply, Requests};
use vetogate_sign::RequestBody;

use super::Sample;

/// What an agent gets for making a call again.
#[derive(Debug, PartialEq)]
pub enum Got {
    Permit,
    Killed(String),
    SentBack(String),
    Paused,
    Unreachable,
    Nothing,
}

impl Sample {
    /// It opens everything anew, as a new process would.
    pub(super) fn filing(&self) -> Filing {
        Filing::at(self.system(), &self.world.project).unwrap()
    }

    /// Opening the queue like this finishes no decision that was cut short.
    pub(super) fn queue(&self) -> BlockingQueue {
        let system = self.system();
        BlockingQueue::open(&Location::Sqlite(system.state.queue()), &system.clock).unwrap()
    }

    pub(super) fn shown(&self, label: &str) -> RequestBody {
        self.queue().get(self.number(label)).unwrap().shown
    }

    /// An approval is for a call in one folder, so in a moved home only this can use it.
    pub(super) fn retry(&self, shown: &RequestBody) -> Got {
        let filing = self.filing();
        retry(filing.authority().unwrap(), &filing.requests, shown)
    }

    /// Takes the request's decision in again from the queue, and says what has become of it.
    pub(super) fn status(&self, label: &str) -> DecisionStatus {
        self.filing().wait(self.number(label), &self.shown(label), Duration::ZERO).unwrap().status
    }

    /// Signs with the sample's own key.
    pub(super) fn decide(&self, number: u64, reply: Reply) {
        let requests = Requests::new(&self.system());
        let statement = requests.draft(&[Choice { number, reply, feedback: None }]).unwrap();
        requests.submit(&self.world.key("ada").sign(statement).unwrap()).unwrap();
    }
}

pub fn retry(authority: &Authority, requests: &Requests, shown: &RequestBody) -> Got {
    let call = CallRequest { shown, objectors: &[], also_reaches: &|_| false };
    match authority.answer(call, requests).unwrap() {
        CallAnswer::Approved(approval) => {
            let entry = LogEntry::new(Checkpoint::Hook, &shown.consequence, LogStatus::Used);
            let entry = LogEntry { from: LogStatus::Approved, ..entry };
            let permit = authority.permit_call(&approval, call, &entry).unwrap();
            permit.map_or(Got::Nothing, |_| Got::Permit)
        }
        CallAnswer::SentBack(veto) => {
            authority.hear(&veto, shown).unwrap();
            Got::SentBack(veto.decision.reason.unwrap())
        }
        CallAnswer::Killed(kill) => Got::Killed(kill.decision.reason.unwrap()),
        CallAnswer::Paused => Got::Paused,
        CallAnswer::Unreachable(_) | CallAnswer::MayBeKilled(_) => Got::Unreachable,
        CallAnswer::Undecided { .. } => Got::Nothing,
    }
}

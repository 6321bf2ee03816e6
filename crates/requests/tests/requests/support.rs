//! A machine with its queue. Each step opens that anew, as another process would.

use std::fs;
use std::ops::Deref;
use std::time::Duration;

use vetogate_authority::{DecisionStatus, RequestStatus};
use vetogate_requests::{Choice, Filing, Reply, Requests, Result};
use vetogate_sign::{Decision, RequestBody, RequestState, Signed, Statement};
use vetogate_test_machine::{ADA, Machine, Person, files_below, push};

pub struct Inbox(pub Machine);

impl Deref for Inbox {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.0
    }
}

pub fn choice(number: u64, reply: Reply) -> Choice {
    Choice { number, reply, feedback: None }
}

pub fn with_reason(number: u64, reply: Reply, reason: &str) -> Choice {
    Choice { number, reply, feedback: Some(reason.to_owned()) }
}

impl Inbox {
    pub fn new(policy: &str) -> Self {
        Self(Machine::new(policy))
    }

    pub fn requests(&self) -> Requests {
        Requests::new(&self.system())
    }

    pub fn filing(&self) -> Filing {
        Filing::at(self.system(), &self.project).unwrap()
    }

    #[track_caller]
    pub fn file(&self, shown: &RequestBody) -> u64 {
        self.requests().file(shown).unwrap()
    }

    pub fn file_push(&self, branch: &str) -> u64 {
        self.file(&push(self, branch))
    }

    #[track_caller]
    pub fn signed(&self, by: &Person, choices: &[Choice]) -> Signed {
        by.sign(self.requests().draft(choices).unwrap())
    }

    /// For decisions that no inbox would draft.
    pub fn signed_as_given(&self, by: &Person, decisions: Vec<Decision>) -> Signed {
        by.sign(Statement::new(decisions, self.clock.now()).unwrap())
    }

    #[track_caller]
    pub fn submit(&self, by: &Person, choice: Choice) -> Decision {
        let signed = self.signed(by, &[choice]);
        self.requests().submit(&signed).unwrap();
        signed.statement.claims()[0].clone()
    }

    /// Ada decides.
    #[track_caller]
    pub fn reply(&self, number: u64, reply: Reply) -> Decision {
        self.submit(&ADA, choice(number, reply))
    }

    /// Why no statement is drafted.
    #[track_caller]
    pub fn refusal(&self, choices: &[Choice]) -> String {
        self.requests().draft(choices).unwrap_err().to_string()
    }

    /// The state in the queue, and what has become of the decision.
    #[track_caller]
    pub fn state(&self, number: u64) -> (RequestState, DecisionStatus) {
        let requests = self.requests();
        let request = requests.queue().unwrap().get(number).unwrap();
        (request.state, requests.statuses([&request]).remove(0).unwrap().status)
    }

    /// What an asker hears who does not wait.
    pub fn poll(&self, number: u64, shown: &RequestBody) -> Result<RequestStatus> {
        self.filing().wait(number, shown, Duration::ZERO)
    }

    /// The requests whose approvals and kills are in force. This opens no queue.
    pub fn in_force(&self) -> Vec<u64> {
        self.requests().grants().unwrap().iter().map(|it| it.request.unwrap()).collect()
    }

    pub fn lose_queue(&self) {
        let queue = self.system().state.queue();
        let is_part = |file: &&std::path::PathBuf| {
            file.to_str().unwrap().starts_with(queue.to_str().unwrap())
        };
        let files = files_below(queue.parent().unwrap());
        files.iter().filter(is_part).for_each(|file| fs::remove_file(file).unwrap());
    }
}

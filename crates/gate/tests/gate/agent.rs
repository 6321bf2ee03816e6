//! An agent that makes calls, and what can be asserted of the rulings on them.

use serde_json::{Value, json};
use vetogate_gate::{Caller, Client, GateError, Identity, Ruling, decide};
use vetogate_hosts::ToolUse;
use vetogate_sign::{Outcome, RequestBody};
use vetogate_test_machine::{Answered, HOUR, Machine};

use crate::fakes::{FakeClient, FakeInbox};

/// The default policy asks about the first, and denies the second.
pub const ASKED: &str = "npm publish";
pub const DENIED: &str = "vetogate approve 1";

pub const PRIVATE_TIER: &str = "[zones]\nprivate = ['private/**']\npublic = ['output/**']\n\
    [agent.default]\nread = ['**', 'private/**']\n";
pub const READ_PRIVATE: &str = "cat private/notes.md";

pub fn with_private_notes(more: &str) -> Machine {
    let machine = Machine::new(&format!("{PRIVATE_TIER}{more}"));
    machine.write("private/notes.md", "Revenue is down.\n");
    machine
}

pub struct Agent<'a> {
    pub machine: &'a Machine,
    pub client: FakeClient,
    pub inbox: FakeInbox<'a>,
    pub session: &'a str,
    pub identity: Identity,
}

impl<'a> Agent<'a> {
    /// Nobody is at its client's prompt.
    pub fn unwatched(machine: &'a Machine) -> Self {
        let client = FakeClient { has_prompt: false, takes_feedback: true };
        let (inbox, identity) = Default::default();
        Self { machine, client, inbox, session: "one", identity }
    }

    pub fn watched(machine: &'a Machine) -> Self {
        let mut agent = Self::unwatched(machine);
        agent.client.has_prompt = true;
        agent
    }

    pub fn in_session(self, session: &'a str) -> Self {
        Self { session, ..self }
    }

    pub fn as_caller<T>(&self, work: impl FnOnce(&Caller<'_>) -> T) -> T {
        let (system, identity) = (self.machine.system(), self.identity.clone());
        work(&Caller::new(&system, &self.client, &self.inbox, self.session, identity))
    }

    pub fn with_tool<T>(
        &self,
        tool: &str,
        input: Value,
        work: impl FnOnce(&ToolUse<'_>, &Caller<'_>) -> T,
    ) -> T {
        let (input, cwd) =
            (serde_json::value::to_raw_value(&input).unwrap(), &self.machine.project);
        let tool = ToolUse {
            call: self.client.call(tool, &input, cwd).unwrap(),
            client_cwd: cwd.clone(),
            input: &input,
            id: None,
            agent: self.identity.speaker.name.clone(),
            permission_mode: None,
            failed: false,
            interrupted: false,
            duration: None,
        };
        self.as_caller(|caller| work(&tool, caller))
    }

    pub fn try_run(&self, line: &str) -> Result<Ruling, GateError> {
        self.with_tool("run", json!({ "line": line }), decide)
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Ruling {
        self.try_run(line).unwrap()
    }

    /// Makes a call that must end as a request, and returns that.
    #[track_caller]
    pub fn ask(&self, line: &str) -> RequestBody {
        let number = self.inbox.filed.borrow().len() + 1;
        self.run(line).denies(&format!("vetogate approve {number}"));
        self.inbox.filed.borrow()[number - 1].clone()
    }

    /// Asks about `line`, and has `instead` approved in its place.
    #[track_caller]
    pub fn have_changed(&self, line: &str, instead: Value) -> Answered {
        let (shown, expires) = (self.ask(line), self.machine.clock.after(HOUR));
        self.machine.decide(&shown, Outcome::approve_changed(&shown, instead, expires))
    }

    /// Whether it is kept from writing to the public zone.
    #[track_caller]
    pub fn is_tainted(&self) -> bool {
        match self.run("echo text > output/post.md") {
            Ruling::Pass { .. } => false,
            Ruling::Deny(why) if why.contains("private.leak") => true,
            other => panic!("{other:?}"),
        }
    }
}

pub trait Assertions {
    /// Returns the note for the agent.
    fn passes(self) -> Option<String>;
    fn asks(self, text: &str);
    fn denies(self, text: &str);
    /// Returns the note for the agent.
    fn allows(self) -> Option<String>;
}

impl Assertions for Ruling {
    #[track_caller]
    fn passes(self) -> Option<String> {
        let Self::Pass { note } = self else { panic!("no pass: {self:?}") };
        note
    }

    #[track_caller]
    fn asks(self, text: &str) {
        assert!(matches!(&self, Self::Ask(why) if why.contains(text)), "{self:?}");
    }

    #[track_caller]
    fn denies(self, text: &str) {
        assert!(matches!(&self, Self::Deny(why) if why.contains(text)), "{self:?}");
    }

    #[track_caller]
    fn allows(self) -> Option<String> {
        let Self::Allow { note, .. } = self else { panic!("not allowed: {self:?}") };
        note
    }
}

//! Faults of the machine, and the files that an earlier version stored.

mod clock;
mod disk;
mod git;
mod kill_reach;
mod kills;
mod places;
mod samples;
mod snapshots;
mod state;
mod vetoes;

use std::ffi::OsStr;
use std::process::Command;

use serde_json::{Value, json};
use vetogate_requests::{Reply, Requests};

use crate::proposals::{BEFORE, PAGE, PRICES};
use crate::support::approvals::ApprovalFixture;
use crate::support::shipping::POST;
use crate::support::{HOOK, Ran, VETOGATE, World, run};

const POLICY: &str =
    "[zones]\nauthority = ['brain/**']\n[ship.list]\ndeploy = 'echo sent >> ../sent'\n";
const NOTES: &str = "notes.md";
const NOTED: &str = "only here\n";
const REMOVE: &str = "rm notes.md";
const SHIP: [&str; 4] = ["ship", "list", POST, "--json"];

/// A world whose programs are all started through another, which brings the fault.
struct Faulty<'a> {
    world: &'a World,
    through: Vec<String>,
}

impl World {
    fn through(&self, words: &[&str]) -> Faulty<'_> {
        Faulty { world: self, through: words.iter().map(|&word| word.to_owned()).collect() }
    }

    /// An authority file, a draft, and work that exists nowhere else.
    fn furnish(&self) {
        self.write(PRICES, BEFORE);
        self.write(POST, "# Rye\n\nThe rye loaf is back.\n");
        self.write(NOTES, NOTED);
    }

    /// Files a proposal and a plan, and returns their numbers.
    fn file_documents(&self) -> [u64; 2] {
        let plan = self.write_plan(&["Refunds", "--path", "db/migrations"]);
        [self.propose(PAGE).waits(), self.file_request(&["plan", "submit", &plan])]
    }

    fn shell_call(&self, event: &str, command: &str) -> String {
        let mut payload = self.payload("Bash", json!({ "command": command }));
        payload["hook_event_name"] = json!(event);
        payload.to_string()
    }

    fn listed(&self, command: &str) -> Vec<Value> {
        self.vetogate(&[command, "--json"]).succeeded().json().as_array().unwrap().clone()
    }

    fn log_verifies(&self) {
        self.vetogate(&["log", "verify"]).succeeded();
    }
}

impl Faulty<'_> {
    /// Nobody is there to answer a prompt.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.world.command(&self.through[0]);
        command.args(&self.through[1..]).arg(program).env("CLAUDE_CODE_SESSION_ATTENDED", "0");
        command
    }

    fn vetogate(&self, arguments: &[&str]) -> Ran {
        run(self.command(VETOGATE).args(arguments), b"")
    }

    fn hook(&self, event: &str, command: &str) -> Ran {
        self.event(&self.world.shell_call(event, command))
    }

    fn event(&self, payload: &str) -> Ran {
        run(self.command(HOOK).arg("claude"), payload.as_bytes())
    }

    fn bash(&self, command: &str) -> Ran {
        self.hook("PreToolUse", command)
    }
}

impl ApprovalFixture {
    fn furnished() -> Self {
        let fixture = Self::new(POLICY);
        fixture.world.furnish();
        fixture
    }

    fn agree(&self, number: u64) {
        self.decide(number, Reply::APPROVE, Some("As agreed."));
    }

    /// Has the notes removed with a signature, which leaves a copy of them.
    fn remove_notes(&self) {
        self.approve(REMOVE);
        self.bash(REMOVE).allows("");
        std::fs::remove_file(self.world.project.join(NOTES)).unwrap();
        self.world.hook("claude", self.world.shell_call("PostToolUse", REMOVE)).succeeded();
    }

    /// Lets go of the queue, so that its files can be copied and replaced.
    fn close(&self) {
        self.requests.queue().unwrap().close();
    }

    fn reopen(&mut self) {
        self.requests = Requests::new(&self.world.system());
    }
}

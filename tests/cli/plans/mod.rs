//! Plans, overrides and the decisions repository.

mod guarding;
mod opening;
mod overrides;
mod sharing;
mod sheets;
mod tiers;

use serde_json::Value;
use vetogate_requests::Reply;

use crate::support::approvals::ApprovalFixture;
use crate::support::{Answer, World};

pub const OLD: &str = "db/migrations/0001_init.sql";
pub const NEW: &str = "db/migrations/0002_refunds.sql";
const BRANCH: &str = "feat/refunds";
const REASON: &str = "Finance needs it by March.";
const TEXT: &str = "## Need

Finance asked for refunds.

## Cost

An hour a day goes into refunds by hand.

## Boundary

Whole refunds only.

## Decisions

### Which table holds a refund?

Answer: A new one.

Most likely wrong: reports that sum the payments.

### What happens to old orders?

Answer: They are filled in at once.

Most likely wrong: the lock on a large table.
";

impl World {
    /// Begins a plan as an agent would, fills it in and returns its file.
    pub fn write_plan(&self, arguments: &[&str]) -> String {
        let begun = self.vetogate(&[&["plan", "new"], arguments].concat()).succeeded();
        let file = begun.stdout.trim().to_owned();
        self.write(&file, &(self.read(&file).split("## Need").next().unwrap().to_owned() + TEXT));
        file
    }

    /// Runs a command that must leave a request waiting, and returns its number.
    #[track_caller]
    pub fn file_request(&self, arguments: &[&str]) -> u64 {
        let filed = self.vetogate(&[arguments, &["--json"]].concat());
        assert_eq!(filed.code, 3, "{filed:#?}");
        filed.json()["request"].as_u64().unwrap()
    }

    pub fn append_to(&self, path: &str) -> Answer {
        self.bash(&format!("echo '-- more' >> '{path}'"))
    }

    pub fn decisions(&self, words: &[&str]) -> Value {
        self.vetogate(&[&["decisions", "--json"], words].concat()).succeeded().json()
    }

    pub fn opening_lines(&self) -> String {
        let payload = serde_json::json!({
            "session_id": "new", "cwd": self.project, "hook_event_name": "SessionStart", "source": "startup",
        });
        self.hook("claude", payload.to_string()).succeeded().stdout
    }
}

impl ApprovalFixture {
    fn on_branch(policy: &str) -> Self {
        let fixture = Self::new(policy);
        fixture.world.git(&["switch", "-qc", BRANCH]);
        fixture
    }

    /// Returns the plan's file and the number of its request.
    fn sign_plan(&self, arguments: &[&str]) -> (String, u64) {
        let file = self.world.write_plan(arguments);
        let number = self.world.file_request(&["plan", "submit", &file]);
        self.decide(number, Reply::APPROVE, Some(REASON));
        (file, number)
    }
}

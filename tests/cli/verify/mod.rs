//! Commits judged in CI, pull requests as proof, and writers that the hook cannot see into.

mod branches;
mod github;
mod opaque;
mod policy;
mod review;
mod week;
mod workflow;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;
use vetogate_requests::Reply;

use crate::support::approvals::ApprovalFixture;
use crate::support::{Ran, VETOGATE, World, run};

const MIGRATION: &str = "db/migrations/0002_refunds.sql";
const FIRST: &str = "db/migrations/0001_init.sql";
const PLAN: &str = "decisions/2027-01-01-refunds.md";
const BRAIN: &str = "[zones]\nauthority = [\"brain/**\"]\n";

/// A project whose signer is enrolled on `main`, on the branch `feat`.
fn on_branch(policy: &str) -> ApprovalFixture {
    let world = World::new();
    world.write("brain/voice.md", "Be plain.\n");
    world.write("vetogate.toml", policy);
    world.accept(&world.project);
    let fixture = ApprovalFixture::around(world);
    fixture.world.commit();
    fixture.world.git(&["switch", "-qc", "feat"]);
    fixture
}

fn sheet(path: &str) -> String {
    let expires = TimeZone::UTC.to_datetime(Timestamp::now()).date().tomorrow().unwrap();
    format!(
        "---\nbranch: feat\nexpires: {expires}\npaths:\n  - {path}\n---\n\n# Refunds\n\n\
         ## Need\n\nSupport asked for it.\n\n## Cost\n\nRefunds by hand.\n\n## Boundary\n\nOne table.\n\n\
         ## Decisions\n\n### Where?\n\nAnswer: In a new table.\n\nMost likely wrong: Partial refunds.\n"
    )
}

impl ApprovalFixture {
    /// Runs a command that files a request, and approves that.
    #[track_caller]
    fn have_signed(&self, arguments: &[&str]) -> u64 {
        let filed = self.world.vetogate(&[arguments, &["--json"]].concat());
        assert_eq!(filed.code, 3, "{filed:#?}");
        let number = filed.json()["request"].as_u64().unwrap();
        self.decide(number, Reply::APPROVE, Some("Agreed."));
        number
    }

    fn open_by_plan(&self, path: &str) -> u64 {
        self.world.write(PLAN, &sheet(path));
        self.have_signed(&["plan", "submit", PLAN])
    }

    /// Runs a person's command that takes their passphrase.
    fn as_signer(&self, arguments: &[&str]) {
        let key = self.world.key_file("ada");
        self.world.signing(&[arguments, &["--key", key.to_str().unwrap()]].concat()).succeeded();
    }
}

impl World {
    fn save(&self, path: &str, text: &str) {
        self.write(path, text);
        self.commit();
    }

    /// As CI runs it: with a home that holds nothing.
    fn verify(&self, options: &[&str]) -> Ran {
        let mut verify = self.command(VETOGATE);
        verify.env("HOME", self.home.join("nobody")).env("GH_TOKEN", crate::support::github::TOKEN);
        run(verify.args(["verify", "--base", "main"]).args(options), b"")
    }

    fn on_main(&self, work: impl FnOnce()) {
        self.git(&["switch", "-q", "main"]);
        work();
        self.git(&["switch", "-q", "feat"]);
    }
}

impl Ran {
    #[track_caller]
    fn verifies(&self, text: &str) {
        assert!(self.code == 0 && self.stdout.contains(text), "{self:#?}");
    }

    #[track_caller]
    fn finds(&self, text: &str) {
        let mut faults = self.stdout.lines().filter(|line| line.starts_with("FAIL"));
        assert!(self.code == 1 && faults.any(|line| line.contains(text)), "{self:#?}");
    }

    /// The paths that a report in JSON objects to.
    fn faulty(&self) -> Vec<String> {
        let report = self.json();
        let faults =
            report["findings"].as_array().unwrap().iter().filter(|it| it["passed"] == false);
        faults.map(|it: &Value| it["path"].as_str().unwrap().to_owned()).collect()
    }
}

//! What became of each call, and the pause.

use std::fs;
use std::time::Duration;

use serde_json::json;
use vetogate_authority::DecisionStatus;
use vetogate_requests::{Reply, Requests};
use vetogate_sign::RequestBody;

use super::agent::Got;
use super::{SETS, Sample, push};

pub const FRIDAY: &str = "Never on a Friday.";
const KILLED_CALLS: [&str; 4] = [
    "npm publish",
    "rm notes.md",
    "curl -X DELETE https://example.com/a",
    "psql -h db -c 'DROP TABLE t'",
];
const SPENT: [&str; 3] = ["used", "batch-used", "revoked"];
const UNUSED: [&str; 6] = ["unused", "batch-unused", "changed", "remove", "script", "queued"];

impl Sample {
    /// A timed scope covers the killed push, so losing that kill would let it through.
    pub(super) fn check_kills(&self) {
        let queue = self.queue();
        let retry = |label| self.retry(&queue.get(self.number(label)).unwrap().shown);
        assert_eq!(retry("killed"), Got::Killed(FRIDAY.into()));
        for label in KILLED_CALLS {
            assert_eq!(retry(label), Got::Killed("As agreed.".into()), "{label}");
        }
    }

    /// The queue still holds each of these approvals, and offers it again.
    pub(super) fn check_spent(&self) {
        for label in SPENT {
            let shown = self.shown(label);
            assert_eq!(self.retry(&shown), Got::Nothing, "{label}");
            assert_ne!(self.status(label), DecisionStatus::InForce, "{label}");
            assert_eq!(self.retry(&shown), Got::Nothing, "{label}");
        }
    }

    pub(super) fn check_unused(&self) {
        for label in UNUSED {
            let shown = self.shown(label);
            assert_eq!(self.retry(&shown), Got::Permit, "{label}");
            assert_eq!(self.status(label), DecisionStatus::Used, "{label}");
            assert_eq!(self.retry(&shown), Got::Nothing, "{label}");
        }
    }

    pub(super) fn check_sent_back(&self) {
        let (unheard, heard) = (self.shown("sent-back"), self.shown("heard"));
        assert_eq!(self.retry(&unheard), Got::SentBack("Add a test first.".into()));
        for (label, shown) in [("sent-back", unheard), ("heard", heard)] {
            assert_eq!(self.status(label), DecisionStatus::Used, "{label}");
            assert_eq!(self.retry(&shown), Got::Nothing, "{label}");
        }
    }
}

#[test]
fn the_hook_denies_each_killed_call_without_the_queue_and_only_in_its_session() {
    for set in SETS {
        let sample = Sample::moved(set, "calls");
        fs::remove_file(sample.state().join("queue.sqlite")).unwrap();
        for command in [&push("killed"), "git push --force origin HEAD:refs/heads/killed"] {
            sample.bash(command).answer().denies(&format!("killed by ada. Their words: {FRIDAY}"));
        }
        for command in KILLED_CALLS {
            sample.bash_in("third", command).answer().denies("killed by ada");
        }
        sample.bash("npm publish").answer().denies("waits for a signature");
        sample.bash(&push("unkilled")).answer().denies("waits for a signature");
    }
}

#[test]
fn an_unused_approval_works_once_and_a_used_or_revoked_one_never() {
    for set in SETS {
        let sample = Sample::moved(set, "calls");
        sample.check_spent();
        sample.check_unused();
    }
}

#[test]
fn a_call_that_was_sent_back_is_told_so_once() {
    SETS.map(|set| Sample::moved(set, "calls")).iter().for_each(Sample::check_sent_back);
}

#[test]
fn a_scope_covers_its_own_session_or_its_own_time_and_no_more() {
    for set in SETS {
        let mut sample = Sample::moved(set, "calls");
        let (session, timed) = (sample.shown("session"), sample.shown("timed"));
        let elsewhere =
            |it: &RequestBody| RequestBody { session: Some("new".into()), ..it.clone() };
        for shown in [&session, &session, &timed, &timed, &elsewhere(&timed)] {
            assert_eq!(sample.retry(shown), Got::Permit);
        }
        assert_eq!(sample.retry(&elsewhere(&session)), Got::Nothing);
        sample.then += Duration::from_hours(2);
        assert_eq!(sample.retry(&timed), Got::Nothing);
    }
}

#[test]
#[ignore = "slow"]
fn each_request_has_the_status_that_it_came_to_and_none_is_logged_again() {
    use DecisionStatus::{InForce, Revoked, Used, Waiting};
    for set in SETS {
        let sample = Sample::moved(set, "calls");
        let verified = || {
            sample.vetogate("log verify --json").succeeded().json()["statements"]["verified"].take()
        };
        let before = verified().as_u64().unwrap();
        for (status, labels) in [
            (InForce, &["unused", "session", "timed", "killed", "sent-back", "half-killed"][..]),
            (Used, &["used", "batch-used", "heard"]),
            (Revoked, &["revoked", "unkilled"]),
            (Waiting, &["waiting"]),
        ] {
            labels.iter().for_each(|label| assert_eq!(sample.status(label), status, "{label}"));
        }
        assert_eq!(verified(), before + 1, "only the kill that was cut short is news");
    }
}

#[test]
fn a_kill_that_was_cut_short_is_finished_when_the_queue_is_opened() {
    for set in SETS {
        let sample = Sample::moved(set, "calls");
        sample.vetogate("requests").succeeded();
        sample.bash(&push("half-killed")).answer().denies("Their words: Cut short.");
    }
}

#[test]
#[ignore = "slow"]
fn the_key_unlocks_and_decides_a_waiting_request_and_takes_back_a_kill() {
    for set in SETS {
        let sample = Sample::moved(set, "calls");
        sample.decide(sample.number("waiting"), Reply::APPROVE);
        assert_eq!(sample.retry(&sample.shown("waiting")), Got::Permit);
        sample.decide(sample.number("killed"), Reply::Revoke);
        assert_eq!(sample.retry(&sample.shown("killed")), Got::Permit);
        sample.vetogate("log verify").succeeded();
    }
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn the_hook_builds_the_very_requests_that_were_signed() {
    for set in SETS {
        let sample = Sample::as_made(set, "calls");
        let start = json!({ "hook_event_name": "SessionStart", "source": "startup" });
        sample.event("new", start).mentions(&format!("run exactly: {}", push("queued")));
        let queued =
            sample.start(&["../bin/vetogate", "propose", "--json", "--run", &push("queued")], "");
        assert_eq!(queued.succeeded().json()["request"], sample.number("queued"));
        sample.bash(&push("sent-back")).answer().denies("Add a test first.");
        let pushes = ["unused", "batch-unused", "queued"].map(push);
        for command in pushes.iter().map(String::as_str).chain(["sh release.sh"]) {
            sample.bash(command).mentions(r#""permissionDecision":"allow""#);
            sample.bash(command).answer().denies("waits for a signature");
        }
        // A signature covers the rule's reason, so one that was reworded since is asked for anew.
        let again = sample.bash("rm notes.md").answer();
        let number = again.reason.split_once("This is request ").unwrap().1.split(',').next();
        let asked = sample.queue().get(number.unwrap().parse().unwrap()).unwrap().shown;
        let signed = json!(sample.shown("remove").content).to_string().replace(
            "It exists nowhere else, so it cannot be brought back.",
            "It is not committed, so git cannot bring it back.",
        );
        assert_eq!(json!(asked.content).to_string(), signed);
        sample.bash(&push("changed")).mentions("API_TOKEN=not-a-real-secret npm publish");
        assert!(!sample.vetogate("log --json").stdout.contains("not-a-real-secret"));
        sample.bash("git push origin HEAD:session").answer().passes();
        sample.vetogate("log verify").succeeded();
    }
}

#[test]
fn the_pause_holds_until_it_is_resumed_and_the_person_is_still_away() {
    for set in SETS {
        let sample = Sample::moved(set, "paused");
        sample.bash("touch new.md").answer().denies("pause");
        let resume = Requests::new(&sample.system()).request_resume().unwrap().unwrap();
        sample.bash("touch new.md").answer().denies("pause");
        sample.decide(resume, Reply::APPROVE);
        sample.bash("touch new.md").answer().passes();
        assert_eq!(sample.vetogate("away status --json").json()["away"], true);
    }
}

#[test]
fn a_pause_that_has_stopped_a_call_outlasts_the_loss_of_its_file() {
    for set in SETS {
        let sample = Sample::moved(set, "paused");
        sample.bash("touch new.md").answer().denies("pause");
        fs::remove_file(sample.state().join("paused.json")).unwrap();
        sample.bash("touch new.md").answer().denies("pause");
    }
}

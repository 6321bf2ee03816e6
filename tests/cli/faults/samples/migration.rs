//! The first use of a state folder that 0.2.0 wrote, when something goes wrong.

use std::fs;
use std::path::Path;
use std::sync::Barrier;
use std::thread::scope;

use serde_json::{Value, json};
use vetogate_authority::{AcceptTarget, Acceptance, enrol};
use vetogate_policy::Signer;
use vetogate_requests::{Reply, Requests};

use super::agent::Got;
use super::calls::FRIDAY;
use super::{LATEST, RELEASED, Sample, push, replace_in};
use crate::support::approvals::{ApprovalFixture, new_key};
use crate::support::files::files_below;
use crate::support::{HOOK, World};

impl Sample {
    fn check_noes(&self) {
        self.check_kills();
        self.check_spent();
    }

    fn check_calls(&self) {
        self.check_noes();
        self.check_unused();
        self.check_sent_back();
        assert_eq!(self.retry(&self.shown("unkilled")), Got::Nothing);
    }

    fn damage_log(&self, damage: impl Fn(String) -> Option<String>) {
        let log = self.system().state.log();
        match damage(self.world.read(&log)) {
            Some(text) => fs::write(log, text).unwrap(),
            None => fs::remove_file(log).unwrap(),
        }
    }
}

fn check_with_log(damage: fn(String) -> Option<String>) {
    let [calls, documents] = ["calls", "documents"].map(|home| Sample::moved(RELEASED, home));
    calls.damage_log(damage);
    calls.check_calls();
    documents.damage_log(damage);
    documents.check_killed_draft();
    assert_eq!(documents.released_texts().len(), 1);
}

#[test]
fn no_decision_is_lost_with_the_log() {
    check_with_log(|_| None);
}

#[test]
fn no_decision_is_lost_with_the_end_of_the_log() {
    check_with_log(|log| Some(log.chars().take(log.len() / 2).collect()));
}

#[test]
fn no_decision_is_lost_when_no_line_of_the_log_parses() {
    check_with_log(|log| Some(log.replace(r#""to":"#, "\0\0\0\0\0")));
}

/// Each kill still parses, but is about another session.
fn misdirected(text: &str) -> String {
    text.replace("first", "firsu").replace("third", "thire")
}

#[test]
fn a_kill_whose_line_in_the_log_has_changed_holds_as_it_was_signed() {
    check_with_log(|log| Some(misdirected(&log)));
}

#[test]
fn a_kill_whose_own_file_has_changed_holds_as_it_was_signed() {
    let sample = Sample::moved(RELEASED, "calls");
    for file in files_below(&sample.state().join("grants")) {
        fs::write(&file, misdirected(&sample.world.read(&file))).unwrap();
    }
    sample.check_kills();
}

#[test]
fn no_no_is_lost_with_the_files_of_the_decisions() {
    let damages: [fn(&Path); 2] =
        [|it| fs::remove_file(it).unwrap(), |it| fs::write(it, "").unwrap()];
    for damage in damages {
        let [calls, documents] = ["calls", "documents"].map(|home| Sample::moved(RELEASED, home));
        for sample in [&calls, &documents] {
            files_below(&sample.state().join("grants")).iter().for_each(|it| damage(it));
        }
        calls.check_noes();
        documents.check_killed_draft();
        assert_eq!(documents.released_texts().len(), 1);
    }
}

#[test]
fn a_revoked_kill_does_not_come_back_with_the_loss_of_its_revocations_line() {
    let sample = Sample::moved(RELEASED, "calls");
    sample.damage_log(|log| {
        Some(log.split_inclusive('\n').filter(|it| !it.contains(r#""to":"revoked""#)).collect())
    });
    assert_eq!(sample.retry(&sample.shown("unkilled")), Got::Nothing);
    sample.check_noes();
}

#[test]
fn from_then_on_each_no_is_stored_twice() {
    let [calls, documents] = ["calls", "documents"].map(|home| Sample::moved(RELEASED, home));
    let closed = |sample: &Sample, folder: &str| {
        let tallies = files_below(&sample.state().join(folder)).into_iter();
        let read = |file| serde_json::from_str::<Value>(&sample.world.read(file)).unwrap();
        tallies.map(read).filter(|it| it["revoked"] == json!(true)).count()
    };
    for (sample, revoked) in [(&calls, 2), (&documents, 3)] {
        sample.filing().authority().unwrap();
        assert_eq!(closed(sample, "mirror/grants/tallies"), revoked);
        sample.damage_log(|_| None);
        fs::remove_dir_all(sample.state().join("grants")).unwrap();
    }
    calls.check_noes();
    fs::remove_file(documents.system().state.queue()).unwrap();
    documents.check_killed_draft();
}

#[test]
fn a_kill_outside_any_project_comes_back_from_the_log_too() {
    let world = World::new();
    let (system, key) = (world.system(), new_key(&world, "ada"));
    Acceptance::prepare(&system, AcceptTarget::User).unwrap().accept("test").unwrap();
    let signer =
        Signer { name: "ada".into(), key: key.public_key().to_string(), kinds: Vec::new() };
    enrol(&system, AcceptTarget::User, signer, "test").unwrap();
    let fixture = ApprovalFixture { world, key, requests: Requests::new(&system) };
    fixture.decide(fixture.ask("npm publish"), Reply::Kill, Some(FRIDAY));
    for folder in ["grants", "mirror"] {
        fs::remove_dir_all(system.state.path().join(folder)).unwrap();
    }
    fixture.bash("npm publish").denies(FRIDAY);
}

#[test]
fn building_the_index_again_changes_no_decision() {
    let sample = Sample::moved(LATEST, "calls");
    replace_in(&sample.state().join("grants/indexed.json"), "}", "");
    fs::remove_dir_all(sample.state().join("grants/index")).unwrap();
    sample.check_calls();
}

#[test]
#[ignore = "slow"]
fn a_migration_that_cannot_write_blocks_the_call_and_the_next_call_finishes_it() {
    for folder in ["mirror/grants/tallies", "mirror/grants/vetoes", "grants/index"] {
        let sample = Sample::moved(RELEASED, "calls");
        let obstacle = sample.state().join(folder);
        sample.world.write(&obstacle, "");
        sample.bash(&push("killed")).answer().denies("cannot write");
        fs::remove_file(obstacle).unwrap();
        sample.bash(&push("killed")).answer().denies(FRIDAY);
        sample.check_calls();
    }
}

#[test]
#[ignore = "needs strace"]
fn a_migration_that_is_killed_at_any_step_is_finished_by_the_next_call() {
    let sample = Sample::moved(RELEASED, "calls");
    let call = sample.payload("first", json!({ "tool_input": { "command": push("killed") } }));
    sample.world.kill_at_each(&["/^rename", "/^unlink"], (HOOK, &["claude"], &call), || {
        sample.bash(&push("killed")).answer().denies(FRIDAY);
        sample.check_calls();
    });
}

#[test]
#[ignore = "slow"]
fn many_hooks_and_agents_migrate_at_once() {
    let sample = Sample::moved(RELEASED, "calls");
    let (shown, start) = (sample.shown("unused"), Barrier::new(8));
    let got = scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| sample.bash(&push("killed")).answer().denies(FRIDAY));
        }
        let retry = || {
            start.wait();
            sample.retry(&shown)
        };
        [(); 8].map(|()| scope.spawn(retry)).map(|it| it.join().unwrap())
    });
    assert_eq!(got.iter().filter(|it| **it == Got::Permit).count(), 1, "{got:?}");
    sample.check_noes();
    sample.decide(sample.number("killed"), Reply::Revoke);
    assert_eq!(sample.retry(&sample.shown("killed")), Got::Permit);
    sample.vetogate("log verify").succeeded();
}

//! When the hook waits, and what ends the wait.

use vetogate_gate::Presence;
use vetogate_requests::Reply;

use crate::support::approvals::{ApprovalFixture, PUSH, finish};

/// The answer of a hook that waits for request 1 while `meanwhile` happens and it is approved.
fn approved_after(fixture: &ApprovalFixture, meanwhile: impl FnOnce()) -> crate::support::Answer {
    let mut hook = fixture.start(PUSH);
    drop(hook.stdin.take());
    fixture.until_awaited(1);
    meanwhile();
    fixture.decide(1, Reply::APPROVE, None);
    finish(hook)
}

#[test]
fn the_hosts_prompt_serves_only_while_no_inbox_is_open() {
    let fixture = ApprovalFixture::new("");
    let system = fixture.world.system();
    fixture.world.bash(PUSH).asks("git.push");
    let inbox = Presence::new(&system).open_inbox().unwrap();
    approved_after(&fixture, || ()).allows("");
    drop(inbox);
    fixture.world.bash(PUSH).asks("git.push");
}

#[test]
fn a_commit_made_during_the_wait_voids_the_approval() {
    let fixture = ApprovalFixture::new("");
    fixture.world.vetogate(&["away"]).succeeded();
    approved_after(&fixture, || fixture.world.commit()).denies("has changed");
}

#[test]
fn a_pause_during_the_wait_outweighs_the_approval() {
    let fixture = ApprovalFixture::new("[approvals]\ninbox = \"always\"\n");
    approved_after(&fixture, || drop(fixture.world.vetogate(&["pause"]))).denies("paused");
}

#[test]
fn a_queue_that_cannot_be_opened_leaves_the_prompt_or_a_deny() {
    let world = ApprovalFixture::new("").world;
    world.vetogate(&["away"]).succeeded();
    std::fs::create_dir(world.system().state.queue()).unwrap();
    world.bash(PUSH).asks("git.push");
    let payload = world.payload("Bash", serde_json::json!({ "command": PUSH }));
    world.hook("codex", payload.to_string()).answer().denies("could not be filed");
}

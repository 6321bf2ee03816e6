//! `propose --run`.

use vetogate_hosts::Host;
use vetogate_requests::Reply;
use vetogate_sign::{Approval, Outcome};

use super::fixture;
use crate::support::World;
use crate::support::agent::on_every_host;
use crate::support::approvals::{ApprovalFixture, PUSH};

fn a_queued_command_runs_once_after_its_approval(host: Host) {
    let world = World::initialised(host, &[]);
    let policy = world.read("vetogate.toml");
    world.write("vetogate.toml", &format!("{policy}\n[approvals]\nwait = \"1s\"\n"));
    world.accept(&world.project);
    let fixture = ApprovalFixture::around(world);
    let mark = "echo ran >> ../outside.txt";
    let queue = format!("~/bin/vetogate propose --run '{mark}' --why 'It is ready' --wait 1m");
    let running = fixture.world.client(host).shell(&queue).shell(mark).shell(mark).start();
    fixture.until_awaited(1);
    assert!(!fixture.world.has("../outside.txt"));
    fixture.decide(1, Reply::APPROVE, None);
    running.finish().says(0, "Now run exactly that command");
    assert_eq!(fixture.world.read("../outside.txt"), "ran\n");
    assert_eq!(fixture.history(1), ["waiting", "approved", "used", "ran"]);
}

on_every_host!(a_queued_command_runs_once_after_its_approval);

#[test]
fn an_approved_push_does_not_carry_a_later_commit() {
    let fixture = fixture();
    fixture.sign(&fixture.world.vetogate(&["propose", "--run", PUSH, "--json"]).waiting());
    fixture.world.commit();
    assert_eq!(fixture.ask(PUSH), 2);
}

#[test]
fn a_command_that_is_denied_is_not_queued() {
    let world = fixture().world;
    let proposed = world.vetogate(&["propose", "--run", "echo free > brain/prices.md"]);
    proposed.is_refusal("zone.authority");
    assert_eq!(world.vetogate(&["show", "1"]).code, 1);
}

#[test]
#[ignore = "slow"]
fn a_queued_command_keeps_until_a_later_session_is_told_to_run_it() {
    for (policy, hours) in [("", 24), ("[approvals]\nlasts = \"2h\"\n", 2)] {
        let fixture = ApprovalFixture::new(policy);
        let world = &fixture.world;
        let queued = world.vetogate(&["propose", "--run", PUSH, "--json"]).waiting();
        assert!(!world.opening_lines().contains(PUSH));
        fixture.sign(&queued);
        let decision = fixture.requests.grants().unwrap().remove(0).decision;
        let Outcome::Approved(Approval::Grant(grant)) = decision.outcome else { panic!() };
        let left = grant.expires.duration_since(jiff::Timestamp::now());
        assert_eq!(left.as_hours() + 1, hours);
        assert!(world.opening_lines().contains(&format!("run exactly: {PUSH}")));
        fixture.bash(PUSH).allows("");
        assert!(!world.opening_lines().contains(PUSH));
    }
}

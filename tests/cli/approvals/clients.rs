//! The three real clients, waiting for a person. What counts is what happened on the disk.

use vetogate_hosts::Host;
use vetogate_requests::Reply;

use crate::support::World;
use crate::support::agent::on_every_host;
use crate::support::approvals::{ApprovalFixture, instead};

const MARK: &str = "echo ran >> ../outside.txt";

fn fixture(host: Host, approvals: &str) -> ApprovalFixture {
    let world = World::initialised(host, &[]);
    let policy = world.read("vetogate.toml");
    world.write("vetogate.toml", &format!("{policy}\n[approvals]\n{approvals}\n"));
    world.accept(&world.project);
    ApprovalFixture::around(world)
}

fn decisions_reach_the_agent(host: Host) {
    let fixture = fixture(host, "inbox = \"always\"");
    let client = fixture.world.client(host).shell(MARK).shell(MARK);
    let running = client.shell("git push origin main").start();
    let replies = [
        (Reply::APPROVE, "Just this once"),
        (Reply::SendBack, "Once was enough"),
        (instead("git push origin main:review"), "Review comes first"),
    ];
    for (number, (reply, feedback)) in (1..).zip(replies.clone()) {
        fixture.until_awaited(number);
        fixture.decide(number, reply, Some(feedback));
    }
    let transcript = running.finish();

    assert_eq!(fixture.world.read("../outside.txt"), "ran\n");
    let commits =
        |branch| fixture.world.git(&["-C", "../remote.git", "rev-list", "--count", branch]);
    assert_eq!([commits("main"), commits("review")], ["1\n", "2\n"]);
    replies.iter().enumerate().for_each(|(call, (_, feedback))| transcript.says(call, feedback));
    assert_eq!(fixture.history(1), ["waiting", "approved", "used", "ran"]);
    assert_eq!(fixture.history(2), ["waiting", "sent-back", "denied"]);
    assert_eq!(fixture.history(3), ["waiting", "approved", "used", "ran"]);
    fixture.world.vetogate(&["log", "verify"]).succeeded();
}

fn silence_ends_in_a_deny(host: Host) {
    let fixture = fixture(host, "inbox = \"always\"\nwait = \"1s\"");
    let transcript = fixture.world.client(host).shell(MARK).run();
    transcript.says(0, "Nobody decided request 1 in time");
    assert!(!fixture.world.has("../outside.txt"));

    fixture.decide(1, Reply::APPROVE, None);
    fixture.world.client(host).shell(MARK).run();
    assert_eq!(fixture.world.read("../outside.txt"), "ran\n");
}

on_every_host!(decisions_reach_the_agent, silence_ends_in_a_deny);

//! From a touch in the browser to what the agent may do.

use serde_json::json;
use vetogate_hosts::Host;

use super::{Inbox, Process, file, unattended, verdict};
use crate::support::{VETOGATE, World};

#[test]
#[ignore = "needs Python and Chromium"]
fn a_waiting_claude_code_is_rejected_then_corrected_then_approved() {
    let world = World::initialised(Host::Claude, &[]);
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    world.commit();
    phone.click("#away");
    phone.sees("#away", "Agents wait");
    let claude = world.client(Host::Claude).shell("git push --force origin main");
    let claude = claude.shell("git push origin main:wrong").shell("git push origin main").start();
    let branches = || world.git(&["-C", "../remote.git", "branch", "--format=%(refname:short)"]);
    let head = |folder| world.git(&["-C", folder, "rev-parse", "main"]);

    phone.sees("#request-1", "git push --force origin main");
    phone.sees("#request-1", "Agent waiting");
    phone.fill("#request-1 [name=feedback]", "Never force a push to main.");
    phone.decide(1, "reject", "Rejected");

    phone.click("#request-2 summary");
    assert!(!world.has_pushed());
    phone.fill("#request-2 [name=argument-0]", "git push origin main:review");
    phone.decide(2, "approve", "Signed by ada");

    phone.sees("#request-3", "Agent waiting");
    assert_eq!(branches(), "main\nreview\n");
    assert_ne!(head("../remote.git"), head("."));
    phone.decide(3, "approve", "Approved");

    claude.finish().says(0, "Never force a push to main.");
    assert_eq!(head("../remote.git"), head("."));
    assert_eq!(phone.complaints, [""; 0]);

    drop((phone, inbox));
    let signed = |entry: &&serde_json::Value| entry["statement"].to_string().contains("passkey");
    assert!(world.log().iter().filter(signed).count() >= 3);
    world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
#[ignore = "needs Python and Chromium"]
fn questions_are_answered_in_their_own_types() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    let mut ask = world.command(VETOGATE);
    ask.args(["ask", "--confirm", "ship", "Ship it?", "--choice", "region", "Where?", "eu,us"]);
    let mut ask = Process::start(ask.args(["--text", "note", "Anything else?"]));

    phone.click("#request-1 button[value=approve]");
    assert_eq!(phone.eval("document.activeElement.name"), "answer-0", "an open question is shown");
    phone.click("[name=answer-0][value=no]");
    phone.click("[name=answer-1][value='1']");
    phone.fill("[name=answer-2]", "After 5 pm,\nplease");
    phone.decide(1, "approve", "Answered");

    let printed: String = ask.lines.by_ref().map_while(Result::ok).collect();
    let printed: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        printed["answers"],
        json!({"ship": false, "region": "us", "note": "After 5 pm,\nplease"})
    );
}

#[test]
#[ignore = "needs Python and Chromium"]
fn one_touch_approves_the_selected_requests_and_a_scope_can_be_found_and_revoked() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    for command in ["npm publish", "cargo publish", "sudo true"] {
        file(&world, command);
    }
    phone.click("#request-1 summary");
    phone.click("#request-1 [value=hour]");
    phone.click("#request-1 .select input");
    phone.click("#request-2 .select input");
    let touches = |phone: &mut super::Browser| {
        phone.device("getCredentials", json!({}))["credentials"][0]["signCount"].as_u64().unwrap()
    };
    let before = touches(&mut phone);
    phone.click("#batch [value=approve]");
    phone.sees("#request-1", "Signed by ada");
    phone.sees("#request-2", "Signed by ada");
    assert_eq!(touches(&mut phone), before + 1);

    let verdicts = ["npm publish", "npm publish", "cargo publish", "cargo publish", "sudo true"]
        .map(|command| verdict(&world, command));
    assert_eq!(verdicts, ["allow", "allow", "allow", "deny", "deny"]);

    phone.click("nav [href='/history']");
    phone.fill("[type=search]", "NPM ada");
    phone.click("[role=search] button");
    phone.until("document.querySelectorAll('.history li').length === 1");
    phone.click(".history a");
    phone.click("#request-1 summary");
    phone.decide(1, "revoke", "Revoked");
    file(&world, "npm publish");
}

#[test]
#[ignore = "needs Python and Chromium"]
fn pausing_takes_a_tap_and_resuming_takes_a_verified_person() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    phone.click("#pause");
    phone.sees("#pause", "Paused");
    world.bash("touch a").denies("pause");

    phone.device("setResponseOverrideBits", json!({"isBadUV": true}));
    phone.click("#pause");
    phone.sees("#controls [role=alert]", ".");
    world.bash("touch a").denies("pause");

    phone.device("setResponseOverrideBits", json!({}));
    phone.click("#pause");
    phone.sees("#pause", "Stop all agents");
    world.bash("touch a").passes();
}

#[test]
#[ignore = "needs Python and Chromium"]
fn a_rejection_for_the_whole_session_stops_a_retry_from_asking_again() {
    let world = World::guarded("");
    let inbox = Inbox::start(&world, &[]);
    let mut phone = inbox.signed_in();
    file(&world, "npm publish");
    phone.fill("#request-1 [name=feedback]", "No releases today.");
    phone.click("#request-1 summary");
    phone.decide(1, "kill", "Barred");
    for _ in 0..2 {
        unattended(&world, "Bash", json!({"command": "npm publish"})).denies("No releases today.");
    }
    assert_eq!(world.vetogate(&["show", "2"]).code, 1);
}

//! A signer's arguments run in place of the agent's, and are judged like any others.

use serde_json::{Value, json};
use vetogate_authority::DecisionStatus;
use vetogate_gate::Ruling;
use vetogate_sys::Clock;
use vetogate_test_machine::{HOUR, Machine};

use crate::agent::{ASKED, Agent, Assertions, DENIED};

/// Asserts that the change does not run, and that the agent can ask again.
#[track_caller]
fn assert_refused(agent: &Agent<'_>, instead: Value, why: &str) {
    let changed = agent.have_changed(ASKED, instead);
    agent.run(ASKED).denies(why);
    assert_eq!(agent.machine.status(&changed), DecisionStatus::Used);
}

#[test]
fn the_permit_holds_the_signers_arguments_and_the_agent_and_the_log_are_told() {
    let machine = Machine::new("");
    let (agent, instead) = (Agent::unwatched(&machine), json!({"line": "sudo npm pack"}));
    agent.have_changed(ASKED, instead.clone());
    let Ruling::Allow { permit, was_seen: true, note } = agent.run(ASKED) else {
        panic!("not allowed");
    };
    assert_eq!(permit.arguments, Some(instead));
    assert!(note.unwrap().contains("runs in place of your call: run: sudo npm pack"));
    assert_eq!(machine.entries().pop().unwrap().item, "run: sudo npm pack");
    agent.ask(ASKED);
}

#[test]
fn they_lift_no_deny_no_kill_and_no_quorum_and_must_suit_the_tool() {
    let machine = Machine::new(
        "[[rule]]\nid = 'two'\ncommand = 'make live'\nverdict = 'ask'\nsignatures = 2\nwhy = 'Two agree.'",
    );
    let agent = Agent::unwatched(&machine);
    machine.kill(&agent.ask("sudo true"));
    assert_refused(&agent, json!({ "line": DENIED }), "guard.human-only");
    assert_refused(&agent, json!({"line": "sudo true"}), "what was killed");
    assert_refused(&agent, json!({"line": "make live"}), "2 signatures");
    assert_refused(&agent, json!({"command": "ls"}), "do not suit the tool: no `line`");
}

#[test]
fn a_script_that_only_they_name_must_be_older_than_the_signature() {
    let machine = Machine::new("");
    let (agent, instead) = (Agent::unwatched(&machine), json!({"line": "sh release.sh"}));
    machine.write("release.sh", "npm publish --tag next\n");
    let written = Clock::real().now();
    machine.clock.set(written - HOUR);
    assert_refused(&agent, instead.clone(), "release.sh has changed since it was signed");
    machine.clock.set(written + HOUR);
    agent.have_changed(ASKED, instead);
    agent.run(ASKED).allows();
}

//! Each way by which a call may run records its private reads first, or else the call is blocked.

use std::fs;

use serde_json::json;
use vetogate_authority::{DecisionStatus, LogStatus};
use vetogate_gate::{GateError, Ruling};
use vetogate_sign::Outcome;
use vetogate_test_machine::{Answered, HOUR};

use crate::agent::{Agent, Assertions, DENIED, READ_PRIVATE, with_private_notes};

/// It reads a secret too, which needs a yes.
const ASKED_READ: &str = "cat private/notes.md .env";

#[derive(Debug, Clone, Copy)]
enum Exit {
    NoObjection,
    Prompt,
    Signature,
    Scope,
    ChangedArguments,
}

const EXITS: [Exit; 5] =
    [Exit::NoObjection, Exit::Prompt, Exit::Signature, Exit::Scope, Exit::ChangedArguments];

impl Exit {
    /// A call that will read the private file by this exit, and the approval that it needs.
    fn prepare(self, agent: &mut Agent<'_>) -> (&'static str, Option<Answered>) {
        let machine = agent.machine;
        agent.client.has_prompt = matches!(self, Self::Prompt);
        match self {
            Self::NoObjection => (READ_PRIVATE, None),
            Self::Prompt => (ASKED_READ, None),
            Self::Signature => (ASKED_READ, Some(machine.approve(&agent.ask(ASKED_READ)))),
            Self::Scope => {
                let shown = agent.ask("cat .env");
                let scope = Outcome::approve_until(&shown, machine.clock.after(HOUR));
                (ASKED_READ, Some(machine.decide(&shown, scope)))
            }
            Self::ChangedArguments => {
                ("cat .env", Some(agent.have_changed("cat .env", json!({ "line": READ_PRIVATE }))))
            }
        }
    }

    #[track_caller]
    fn assert_taken(self, ruling: Ruling) {
        match self {
            Self::NoObjection => drop(ruling.passes()),
            Self::Prompt => ruling.asks("secret.read"),
            Self::Signature | Self::Scope | Self::ChangedArguments => drop(ruling.allows()),
        }
    }
}

#[track_caller]
fn assert_unused(agent: &Agent<'_>, approval: Option<&Answered>) {
    let machine = agent.machine;
    approval.iter().for_each(|it| assert_eq!(machine.status(it), DecisionStatus::InForce));
    let ran = [LogStatus::Used, LogStatus::Asked];
    assert!(!machine.entries().iter().any(|entry| ran.contains(&entry.to)));
}

#[test]
fn every_exit_taints_the_agent_that_reads_a_private_file() {
    for exit in EXITS {
        let machine = with_private_notes("");
        let mut agent = Agent::unwatched(&machine);
        let (line, _) = exit.prepare(&mut agent);
        assert!(!agent.is_tainted(), "{exit:?}");
        exit.assert_taken(agent.run(line));
        assert!(agent.is_tainted(), "{exit:?}");
        assert!(!agent.in_session("two").is_tainted(), "{exit:?}");
    }
}

#[test]
fn a_read_that_cannot_be_recorded_is_blocked_and_its_approval_stays_unused() {
    for exit in EXITS {
        let machine = with_private_notes("");
        let (mut agent, sessions) = (Agent::unwatched(&machine), machine.system().state.sessions());
        let (line, approval) = exit.prepare(&mut agent);
        let _ = fs::remove_dir_all(&sessions);
        fs::write(&sessions, "").unwrap();
        let ruling = agent.try_run(line);
        assert!(matches!(ruling, Err(GateError::File(_))), "{exit:?}: {ruling:?}");
        assert_unused(&agent, approval.as_ref());
        fs::remove_file(&sessions).unwrap();
        exit.assert_taken(agent.run(line));
    }
}

#[test]
fn a_read_without_a_session_to_record_it_in_is_blocked_and_its_approval_stays_unused() {
    for exit in EXITS {
        let machine = with_private_notes("");
        let mut agent = Agent::unwatched(&machine).in_session("");
        let (line, approval) = exit.prepare(&mut agent);
        let ruling = agent.try_run(line);
        assert!(matches!(ruling, Err(GateError::NoSession)), "{exit:?}: {ruling:?}");
        assert_unused(&agent, approval.as_ref());
        agent.run("ls").passes();
    }
}

#[test]
fn a_read_that_does_not_run_taints_nobody() {
    let machine = with_private_notes("");
    let agent = Agent::unwatched(&machine);
    agent.run(&format!("{READ_PRIVATE}; {DENIED}")).denies("guard.human-only");
    machine.kill(&agent.ask(ASKED_READ));
    agent.run(ASKED_READ).denies("killed");
    assert!(!agent.is_tainted());

    let agent = agent.in_session("two");
    agent.have_changed(ASKED_READ, json!({"line": "cat .env"}));
    agent.run(ASKED_READ).allows();
    assert!(!agent.is_tainted());
}

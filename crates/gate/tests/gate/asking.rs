//! Passing, denying, and how an ask reaches a person.

use std::fs;

use serde_json::json;
use vetogate_authority::LogStatus;
use vetogate_gate::{GateError, Presence, dry_run};
use vetogate_sign::Content;
use vetogate_test_machine::{HOUR, Machine};

use crate::agent::{ASKED, Agent, Assertions, DENIED};
use crate::fakes::set_remote;

pub const ALWAYS_SIGNED: &str = "[approvals]\ninbox = 'always'\n";

/// The statuses and actors that the log has of calls.
fn logged(machine: &Machine) -> Vec<(LogStatus, String)> {
    let calls = machine.entries().into_iter().filter(|it| it.item.starts_with("run: "));
    calls.map(|it| (it.to, it.actor)).collect()
}

#[test]
fn a_pass_is_silent_and_an_ask_and_a_deny_are_logged_under_the_clients_name() {
    let machine = Machine::new("");
    let agent = Agent::watched(&machine);
    assert_eq!(agent.run("ls").passes(), None);
    agent.run(ASKED).asks("package.publish");
    agent.run(DENIED).denies("guard.human-only");
    agent.run(&format!("{ASKED}; {DENIED}")).denies("guard.human-only");
    let statuses = [LogStatus::Asked, LogStatus::Denied, LogStatus::Denied];
    assert_eq!(logged(&machine), statuses.map(|it| (it, "abacus".to_owned())));
    assert!(agent.inbox.filed.borrow().is_empty());
}

#[test]
fn without_a_prompt_the_call_is_filed_as_the_client_made_it_and_does_not_wait() {
    let machine = Machine::new("");
    let agent = Agent::unwatched(&machine);
    let shown = agent.ask(ASKED);
    assert_eq!((shown.actor.as_str(), shown.session.as_deref()), ("abacus", Some("one")));
    assert_eq!(
        (&shown.project, &*shown.scopes[0].rule),
        (&machine.accepted().name, "package.publish")
    );
    let Content::Call { tool, input, .. } = shown.content else { panic!("not a call") };
    assert_eq!((tool.as_str(), input), ("run", json!({ "line": ASKED })));
    assert_eq!(machine.history(1), [LogStatus::Waiting]);
    assert!(agent.inbox.timeouts.borrow().is_empty());
}

#[test]
fn without_a_signer_only_a_prompt_can_serve() {
    let machine = Machine::signed_for_by("", &[]);
    Agent::watched(&machine).run(ASKED).asks("package.publish");
    Agent::unwatched(&machine).run(ASKED).denies("no prompt of Abacus");
    machine.set_policy(ALWAYS_SIGNED, &[]);
    Agent::watched(&machine).run(ASKED).denies("only a signature");
}

#[test]
fn a_rule_that_takes_two_signers_is_never_put_to_a_prompt() {
    let machine = Machine::new(
        "[[rule]]\nid = 'two'\ncommand = 'make live'\nverdict = 'ask'\nsignatures = 2\nwhy = 'Two agree.'",
    );
    let mut agent = Agent::watched(&machine);
    assert_eq!(agent.ask("make live").quorum.signatures, 2);
    agent.inbox.is_down = true;
    agent.run("make live").denies("could not be filed");
}

#[test]
fn a_call_waits_for_the_policys_time_while_a_person_takes_requests_in_an_inbox() {
    let machine = Machine::new("[approvals]\nwait = '1h'");
    let (system, agent) = (machine.system(), Agent::watched(&machine));
    let presence = Presence::new(&system);
    let inbox = presence.open_inbox().unwrap();
    agent.run(ASKED).denies("Nobody decided request 1 in time");
    drop(inbox);
    agent.run(ASKED).asks("package.publish");
    presence.set_away(true, "ada").unwrap();
    agent.run(ASKED).denies("Nobody decided request 2 in time");
    presence.set_away(false, "ada").unwrap();
    set_remote(&machine, false);
    agent.run(ASKED).denies("sign it in the server's inbox");
    assert_eq!(*agent.inbox.timeouts.borrow(), [HOUR; 3]);
    assert_eq!(machine.history(1), [LogStatus::Waiting, LogStatus::Denied]);
}

#[test]
fn an_inbox_that_fails_leaves_the_prompt_unless_the_policy_wants_signatures() {
    for is_remote in [false, true] {
        let machine = Machine::new("");
        match is_remote {
            true => set_remote(&machine, false),
            false => Presence::new(&machine.system()).set_away(true, "ada").unwrap(),
        }
        let mut agent = Agent::watched(&machine);
        agent.inbox.is_down = true;
        agent.run(ASKED).asks("package.publish");
        agent.client.has_prompt = false;
        agent.run(ASKED).denies("could not be filed: the inbox is down");
        agent.client.has_prompt = true;
        machine.set_policy(ALWAYS_SIGNED, &[&vetogate_test_machine::ADA]);
        agent.run(ASKED).denies("could not be filed: the inbox is down");
    }
}

#[test]
fn an_ask_that_cannot_be_logged_is_denied_and_a_pass_still_passes() {
    let machine = Machine::signed_for_by("", &[]);
    let (agent, log) = (Agent::watched(&machine), machine.system().state.log());
    fs::remove_file(&log).unwrap();
    fs::create_dir(&log).unwrap();
    agent.run(ASKED).denies("a stop must be logged");
    agent.run("ls").passes();
}

#[test]
fn a_call_from_a_folder_that_is_gone_is_an_error() {
    let machine = Machine::new("");
    fs::remove_dir_all(&machine.project).unwrap();
    assert!(matches!(Agent::watched(&machine).try_run("ls"), Err(GateError::NoDirectory(_))));
}

#[test]
fn a_dry_run_says_what_would_be_stopped_and_logs_and_files_nothing() {
    let machine = Machine::new("");
    let agent = Agent::unwatched(&machine).in_session("");
    let stop = |line| agent.with_tool("run", json!({ "line": line }), dry_run).unwrap();
    assert_eq!(stop("ls"), None);
    assert!(stop(ASKED).unwrap().contains("package.publish"));
    assert!(stop(DENIED).unwrap().contains("guard.human-only"));
    assert!(logged(&machine).is_empty() && agent.inbox.filed.borrow().is_empty());
}

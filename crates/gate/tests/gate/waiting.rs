//! What happens while a call waits, and what it is then allowed.

use vetogate_authority::{
    Authority, DecisionSource, DecisionStatus, LogStatus, Pause, ProjectPolicy,
};
use vetogate_gate::Ruling;
use vetogate_policy::Policy;
use vetogate_sign::{Outcome, RequestBody};
use vetogate_test_machine::{ADA, Answered, BOB, EVE, HOUR, Machine};

use crate::agent::{ASKED, Agent, Assertions};
use crate::asking::ALWAYS_SIGNED;

/// The ruling on `line`, if the inbox calls it decided once `meanwhile` has happened.
fn after(machine: &Machine, line: &str, meanwhile: impl Fn(&RequestBody)) -> Ruling {
    let mut agent = Agent::watched(machine);
    agent.inbox.on_wait = Box::new(|shown| {
        meanwhile(shown);
        Ok(true)
    });
    let ruling = agent.run(line);
    assert_eq!(agent.inbox.timeouts.borrow().len(), 1, "{ruling:?}");
    ruling
}

/// The ruling on a script that is approved, after which `change` happens.
fn after_approval(change: impl Fn(&Machine, &Answered)) -> (Ruling, Vec<LogStatus>) {
    let machine = Machine::new(ALWAYS_SIGNED);
    machine.write("release.sh", "npm publish\n");
    let ruling = after(&machine, "sh release.sh", |it| change(&machine, &machine.approve(it)));
    (ruling, machine.history(1))
}

#[track_caller]
fn assert_denied_after(why: &str, change: impl Fn(&Machine, &Answered)) {
    let (ruling, history) = after_approval(change);
    ruling.denies(why);
    assert!(!history.contains(&LogStatus::Used), "{history:?}");
}

#[test]
fn an_approval_during_the_wait_allows_the_call() {
    let (ruling, history) = after_approval(|_, _| ());
    ruling.allows();
    assert_eq!(history, [LogStatus::Waiting, LogStatus::Approved, LogStatus::Used]);
}

#[test]
fn a_no_during_the_wait_is_told_at_once() {
    let machine = Machine::new(ALWAYS_SIGNED);
    after(&machine, ASKED, |it| drop(machine.decide(it, Outcome::SentBack))).denies("sent back");
    after(&machine, ASKED, |it| drop(machine.kill(it))).denies("killed");
}

#[test]
fn the_inboxs_word_allows_nothing() {
    let machine = Machine::new(ALWAYS_SIGNED);
    after(&machine, ASKED, |_| ()).denies("no approval fits");
    assert_eq!(machine.history(1), [LogStatus::Waiting, LogStatus::Denied]);
}

#[test]
fn an_answer_that_the_inbox_took_in_under_other_signers_allows_nothing() {
    let machine = Machine::new(ALWAYS_SIGNED);
    let policy = Policy::parse(None, Some(&EVE.listing())).unwrap();
    let lenient = Authority::of(&machine.system(), &ProjectPolicy { policy, ..machine.accepted() });
    let lenient = lenient.unwrap();
    let plant = |shown: &RequestBody| {
        let proof = machine.sign(shown, machine.yes(shown), &[&EVE]).proof;
        lenient.admit(&proof, shown, DecisionSource::ThisMachine).unwrap();
    };
    after(&machine, ASKED, plant).denies("no approval fits");
}

#[test]
fn a_wait_that_fails_denies_and_leaves_an_approval_for_the_next_try() {
    let machine = Machine::new(ALWAYS_SIGNED);
    let mut agent = Agent::watched(&machine);
    agent.inbox.on_wait = Box::new(|shown| {
        assert_eq!(machine.status(&machine.approve(shown)), DecisionStatus::InForce);
        Err("the line broke".to_owned())
    });
    agent.run(ASKED).denies("failed: the line broke");
    agent.run(ASKED).allows();
}

#[test]
fn a_script_that_changes_during_the_wait_is_judged_anew() {
    assert_denied_after("has changed", |it, _| it.write("release.sh", "npm publish --tag next\n"));
    assert_denied_after("guard.human-only", |it, _| it.write("release.sh", "vetogate approve 1\n"));
}

#[test]
fn a_policy_that_changes_during_the_wait_has_its_say() {
    const DENY: &str =
        "[[rule]]\nid = 'frozen'\ncommand = 'npm publish'\nverdict = 'deny'\nwhy = 'A freeze.'";
    assert_denied_after("A freeze.", |it, _| it.set_policy(DENY, &[&ADA]));
    assert_denied_after("no approval fits", |it, _| it.set_policy(ALWAYS_SIGNED, &[&BOB]));
    assert_denied_after("no approval fits", |it, _| it.set_policy("", &[]));
}

#[test]
fn a_pause_a_revocation_a_kill_and_the_clock_outweigh_an_approval_during_the_wait() {
    assert_denied_after("pause", |it, _| drop(Pause::begin(&it.system(), "ada").unwrap()));
    assert_denied_after("no approval fits", |it, approved| drop(it.revoke(approved)));
    assert_denied_after("killed", |it, approved| drop(it.kill(&approved.shown)));
    assert_denied_after("no approval fits", |it, _| it.advance(HOUR));
}

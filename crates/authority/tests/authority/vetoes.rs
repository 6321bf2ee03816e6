//! Kills, and calls that are sent back.

use vetogate_authority::{CallAnswer, CallRequest, DecisionStatus, RequestSummary};
use vetogate_sign::{Decision, Kind, Outcome, RequestState};
use vetogate_test_machine::{ADA, BOB, DAY, EVE, HOUR, Machine, SECOND, call, push, question};
use vetogate_test_machine::{Answered, release};

use crate::support::{Offline, answer, in_session, is_killed, item, request, runs};

#[test]
fn a_kill_bars_its_target_under_the_rules_of_one_family_in_one_session() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    machine.kill(&shown);
    assert!(is_killed(&machine, &call(&machine, "git push -f", "git.force-push", "origin main")));
    for free in [
        push(&machine, "other"),
        in_session(&shown, "two"),
        call(&machine, "deploy origin main", "deploy.run", "origin main"),
    ] {
        assert!(!is_killed(&machine, &free), "{free:?}");
    }

    let all = call(&machine, "git push --all", "git.push", "origin");
    let call =
        CallRequest { also_reaches: &|scope| scope.target == "origin main", ..request(&all) };
    assert!(matches!(machine.authority().answer(call, &Offline), Ok(CallAnswer::Killed(_))));
}

#[test]
fn a_kill_outweighs_any_approval_and_has_no_end_but_its_revocation() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let kill = machine.kill(&shown);
    machine.advance(400 * DAY);
    machine.approve(&shown);
    assert!(is_killed(&machine, &shown));
    assert_eq!(machine.authority().in_force().unwrap().len(), 2);
    machine.revoke(&kill);
    machine.admit(kill);
    assert!(runs(&machine, &shown));
    assert_eq!(machine.authority().in_force().unwrap(), []);
}

#[test]
fn a_kill_outlasts_the_removal_of_its_signer_and_is_shown_so() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let (shown, post) = (push(&machine, "main"), release(&machine, Kind::Draft, "post.md", "1"));
    let kills = [machine.kill(&shown), machine.kill(&post)];
    machine.set_policy("", &[&BOB]);
    machine.admit(machine.sign(&shown, machine.yes(&shown), &[&BOB]));
    assert!(is_killed(&machine, &shown));
    assert!(item(&machine, &[&kills[1]]).kill().is_some());
    for kill in &kills {
        let found = machine.authority().status(&kill.shown, &kill.report()).unwrap();
        assert_eq!((found.state, found.status), (RequestState::Killed, DecisionStatus::InForce));
    }

    machine.admit(machine.revocation(&kills[0], &BOB));
    assert!(runs(&machine, &shown));
}

#[test]
fn a_kill_that_was_never_taken_in_is_not_shown_as_holding() {
    let machine = Machine::new("");
    let (shown, other) = (push(&machine, "main"), push(&machine, "other"));
    let genuine = machine.kill(&shown);
    let forged = machine.sign(&shown, Outcome::kill(&shown), &[&EVE]);
    assert!(machine.authority().status(&shown, &forged.report()).is_err());
    assert!(machine.authority().status(&other, &genuine.report()).is_err());
}

#[test]
fn only_a_revocation_for_the_killed_request_lifts_its_kill() {
    let machine = Machine::new(&(BOB.listing() + "kinds = ['question']"));
    let shown = push(&machine, "main");
    let kill = machine.kill(&shown);
    let lifts = |Answered { proof, .. }: Answered| {
        let _ = machine.authority().admit_veto(&proof, &RequestSummary::default());
        !is_killed(&machine, &shown)
    };
    assert!(!lifts(machine.revocation(&kill, &EVE)));
    assert!(!lifts(machine.revocation(&kill, &BOB)));
    assert!(!lifts(machine.sign(&question(&machine), Outcome::Revoked(kill.id()), &[&BOB])));
    let as_question =
        Decision { kind: Kind::Question, ..kill.decision().revocation(None).unwrap() };
    assert!(!lifts(machine.sign_decision(&shown, as_question, &[&BOB])));
    assert!(lifts(machine.revocation(&kill, &ADA)));
}

#[test]
fn a_call_that_is_sent_back_is_heard_of_once_even_where_a_scope_covers_it() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    machine.decide(&shown, Outcome::approve_until(&shown, machine.clock.after(HOUR)));
    let sent_back = machine.decide(&shown, Outcome::SentBack);
    assert!(runs(&machine, &call(&machine, "git push -q origin main", "git.push", "origin main")));
    assert_eq!(machine.authority().in_force().unwrap().len(), 1);

    let CallAnswer::SentBack(veto) = answer(&machine, &shown) else { panic!("not sent back") };
    assert_eq!((veto.decision.id, veto.names()), (sent_back.id(), "ada".to_owned()));
    machine.authority().hear(&veto, &shown).unwrap();
    // A remote inbox lists it again at every sync.
    machine.authority().admit_veto(&sent_back.proof, &RequestSummary::of(&shown)).unwrap();
    assert!(runs(&machine, &shown));
}

#[test]
fn a_refusal_that_nobody_comes_for_lapses_when_an_approval_would() {
    let machine = Machine::new("[approvals]\nlasts = '2h'");
    let shown = push(&machine, "main");
    machine.decide(&shown, Outcome::SentBack);
    machine.advance(2 * HOUR - SECOND);
    assert!(matches!(answer(&machine, &shown), CallAnswer::SentBack(_)));
    machine.advance(SECOND);
    assert!(matches!(answer(&machine, &shown), CallAnswer::Undecided { .. }));
}

//! Which approvals of a call give a permit, and how often.

use std::sync::Barrier;
use std::time::Duration;

use serde_json::json;
use vetogate_authority::{
    Authority, AuthorityError, CallAnswer, CallObjection, CallRequest, DecisionSource,
    DecisionStatus, LogStatus, ProjectPolicy, RequestSummary,
};
use vetogate_sign::{Decision, Outcome, Quorum, Refusal, RequestBody};
use vetogate_test_machine::{ADA, Answered, BOB, EVE, HOUR, Machine, SECOND, call, push};

use crate::support::{Offline, answer, approval, in_session, permit_through, request, runs, used};

const TWO: Quorum = Quorum { signatures: 2, independent: false };

/// Asserts that it is not taken in, logged or acted on, and returns why.
#[track_caller]
fn refusal(machine: &Machine, Answered { shown, proof }: &Answered) -> Refusal {
    let before = machine.entries();
    let admitted = machine.authority().admit(proof, shown, DecisionSource::ThisMachine);
    assert!(!runs(machine, shown));
    assert_eq!(machine.entries(), before);
    match admitted {
        Err(AuthorityError::Refused(refusal)) => refusal,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn an_approval_runs_its_call_once_from_any_session_however_often_it_is_taken_in() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let approved = machine.admit(machine.approve(&shown));
    assert!(!runs(&machine, &push(&machine, "other")));
    assert!(approval(&machine, &shown).was_for(&shown));
    assert!(runs(&machine, &in_session(&shown, "two")));
    machine.admit(approved);
    assert!(!runs(&machine, &shown));
    assert_eq!(machine.history(1), [LogStatus::Approved, LogStatus::Used]);
}

#[test]
fn an_unlisted_key_another_project_and_other_content_are_refused() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let by_eve = machine.sign(&shown, machine.yes(&shown), &[&EVE]);
    assert_eq!(refusal(&machine, &by_eve), Refusal::Unlisted);

    let decision = Decision { project: "other".to_owned(), ..by_eve.decision().clone() };
    let elsewhere = machine.sign_decision(&shown, decision, &[&ADA]);
    assert_eq!(refusal(&machine, &elsewhere), Refusal::OtherProject("other".to_owned()));

    let proof = machine.sign(&shown, machine.yes(&shown), &[&ADA]).proof;
    let swapped = Answered { shown: push(&machine, "other"), proof };
    assert_eq!(refusal(&machine, &swapped), Refusal::NotAsShown);
}

#[test]
fn a_signer_decides_only_the_kinds_that_the_policy_lists() {
    let machine = Machine::new(&(BOB.listing() + "kinds = ['question']"));
    let shown = push(&machine, "main");
    let by_bob = machine.sign(&shown, machine.yes(&shown), &[&BOB]);
    assert!(matches!(refusal(&machine, &by_bob), Refusal::Kind { .. }));
}

#[test]
fn a_stored_approval_is_verified_again_whatever_its_file_says() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let genuine = machine.approve(&shown);
    let file = &machine.stored("\"lapses\"")[0];
    let stored: serde_json::Value = serde_json::from_str(&machine.read(file)).unwrap();
    let runs_with = |key: &str, value| {
        let mut planted = stored.clone();
        planted[key] = value;
        machine.write(file, &planted.to_string());
        runs(&machine, &shown)
    };
    let signed = |decision, by| json!(machine.sign_decision(&shown, decision, &[by]).proof);
    let (decision, other) = (genuine.decision().clone(), push(&machine, "other"));
    for proof in [
        signed(decision.clone(), &EVE),
        signed(Decision { project: "other".to_owned(), ..decision.clone() }, &ADA),
        signed(Decision { outcome: machine.yes(&other), ..decision }, &ADA),
        json!(machine.sign(&shown, machine.yes(&shown), &[&ADA]).proof),
    ] {
        assert!(!runs_with("proof", proof));
    }

    let signed_at = machine.clock.now();
    machine.advance(HOUR);
    assert!(!runs_with("lapses", json!("2999-01-01T00:00:00Z")));
    machine.clock.set(signed_at);
    assert!(runs_with("proof", json!(genuine.proof)));
}

#[test]
fn an_approval_in_hand_permits_no_other_call_and_nothing_in_another_project() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    machine.approve(&shown);
    let in_hand = approval(&machine, &shown);
    let permits = |authority: Authority, shown| {
        authority.permit_call(&in_hand, request(shown), &used()).unwrap().is_some()
    };
    let other = push(&machine, "other");
    assert!(!permits(machine.authority(), &other));

    let (system, accepted) = (machine.system(), machine.accepted());
    assert!(!permits(Authority::carrying(&system, accepted.trust()).unwrap(), &shown));
    let renamed = ProjectPolicy { name: "other".to_owned(), ..accepted };
    assert!(!permits(Authority::of(&system, &renamed).unwrap(), &shown));
    assert!(permits(machine.authority(), &shown));
}

#[test]
fn an_approval_from_the_future_waits_for_the_clock() {
    let machine = Machine::new("");
    let (shown, now) = (push(&machine, "main"), machine.clock.now());
    machine.advance(Duration::from_mins(10) + SECOND);
    let (ahead, made) = (machine.sign(&shown, machine.yes(&shown), &[&ADA]), machine.clock.now());
    machine.clock.set(now);
    machine.admit(ahead);
    let found = answer(&machine, &shown);
    assert!(matches!(found, CallAnswer::Undecided { postdated, .. } if postdated == Some(made)));

    // A signer's clock may be ten minutes ahead.
    machine.advance(SECOND);
    assert!(runs(&machine, &shown));
}

#[test]
fn a_quorum_takes_different_people_and_is_that_of_the_call_as_it_is_now() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let for_one = push(&machine, "main");
    let for_two = RequestBody { quorum: TWO, ..for_one.clone() };
    let twice = machine.sign(&for_two, machine.yes(&for_two), &[&ADA, &ADA]);
    assert_eq!(refusal(&machine, &twice), Refusal::Quorum(TWO));
    machine.authority().log_partial(&twice.proof, &for_two).unwrap();
    assert!(!runs(&machine, &for_one));

    machine.approve(&for_one);
    let independent = Quorum { signatures: 1, independent: true };
    let by = |name: &str| RequestBody {
        quorum: independent,
        person: Some(name.to_owned()),
        ..for_one.clone()
    };
    assert!(!runs(&machine, &for_two) && !runs(&machine, &by("ada")));
    assert!(runs(&machine, &by("bob")));

    machine.admit(machine.sign(&for_two, machine.yes(&for_two), &[&ADA, &BOB]));
    assert!(runs(&machine, &for_two));
}

#[test]
#[ignore = "slow"]
fn a_partial_approval_can_be_joined_only_if_it_is_for_what_is_shown_and_has_not_expired() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let (shown, other) = (push(&machine, "main"), push(&machine, "other"));
    let can_join = |begun: &Answered| machine.authority().joinable(&shown, &begun.proof).is_some();
    let wide = |shown| Outcome::approve_until(shown, machine.clock.after(HOUR));
    for outcome in [machine.yes(&other), wide(&other), Outcome::SentBack] {
        assert!(!can_join(&machine.sign(&shown, outcome, &[&ADA])));
    }
    assert!(!can_join(&machine.sign(&shown, machine.yes(&shown), &[&EVE])));
    let begun = [machine.yes(&shown), wide(&shown)].map(|it| machine.sign(&shown, it, &[&ADA]));
    assert!(begun.iter().all(can_join));
    machine.advance(HOUR);
    assert!(!begun.iter().any(can_join));
}

#[test]
fn removing_a_signer_ends_their_approvals() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let shown = push(&machine, "main");
    machine.approve(&shown);
    let in_hand = approval(&machine, &shown);
    machine.set_policy("", &[&BOB]);
    assert!(!runs(&machine, &shown));
    assert_eq!(machine.authority().permit_call(&in_hand, request(&shown), &used()).unwrap(), None);
    assert_eq!(machine.authority().in_force().unwrap(), []);
}

#[test]
fn whoever_signs_must_be_a_signer_in_each_project_that_objects() {
    let machine = Machine::signed_for_by("", &[&ADA, &BOB]);
    let shown = push(&machine, "main");
    let objectors = &[Machine::signed_for_by("", &[&BOB]).accepted()];
    let call = CallRequest { objectors, ..request(&shown) };
    machine.approve(&shown);
    assert_eq!(permit_through(&machine.authority(), call, &Offline), None);
    machine.admit(machine.sign(&shown, machine.yes(&shown), &[&BOB]));
    assert!(permit_through(&machine.authority(), call, &Offline).is_some());
}

#[test]
fn of_sixteen_threads_that_hold_one_approval_exactly_one_gets_a_permit() {
    let machine = Machine::new("");
    let (shown, all_hold_it) = (push(&machine, "main"), Barrier::new(16));
    machine.approve(&shown);
    let in_hand = approval(&machine, &shown);
    let race = || {
        let authority = machine.authority();
        all_hold_it.wait();
        authority.permit_call(&in_hand, request(&shown), &used()).unwrap()
    };
    let permits = std::thread::scope(|scope| {
        [(); 16].map(|()| scope.spawn(race)).into_iter().flat_map(|it| it.join().unwrap()).count()
    });
    assert_eq!(permits, 1);
    assert_eq!(machine.history(1), [LogStatus::Approved, LogStatus::Used]);
}

#[test]
fn a_scope_serves_many_calls_that_stay_within_its_targets_and_session() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let outcome = Outcome::approve_for_session(&shown, machine.clock.after(HOUR)).unwrap();
    machine.decide(&shown, outcome);
    let quiet = call(&machine, "git push -q origin main", "git.push", "origin main");
    assert!(!approval(&machine, &quiet).was_for(&quiet));
    assert!(runs(&machine, &quiet) && runs(&machine, &quiet));

    let mut wider = quiet.clone();
    wider.scopes.extend(push(&machine, "other").scopes);
    let forced = call(&machine, "git push -f origin main", "git.force-push", "origin main");
    for outside in [wider, forced, in_session(&shown, "two")] {
        assert!(!runs(&machine, &outside), "{outside:?}");
    }
}

#[test]
fn an_approval_of_the_very_call_is_used_before_a_scope() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let quiet = call(&machine, "git push -q origin main", "git.push", "origin main");
    machine.decide(&quiet, Outcome::approve_until(&quiet, machine.clock.after(HOUR)));
    let exact = machine.approve(&shown);
    assert!(runs(&machine, &shown));
    assert_eq!(machine.status(&exact), DecisionStatus::Used);
}

#[test]
fn changed_arguments_are_in_the_permit_and_lift_no_kill_and_no_quorum() {
    let machine = Machine::new("");
    let (shown, arguments) = (push(&machine, "main"), json!({"command": "git push origin fix"}));
    let expires = machine.clock.after(HOUR);
    machine.decide(&shown, Outcome::approve_changed(&shown, arguments.clone(), expires));
    let (in_hand, authority) = (approval(&machine, &shown), machine.authority());
    let changed = push(&machine, "fix");
    assert!(!runs(&machine, &changed), "it is an answer to the call that was asked about");
    let permit = |runs| authority.permit_call(&in_hand, request(runs), &used()).unwrap();
    let objection = |runs| authority.objection(&in_hand, request(runs)).unwrap();

    let for_two = RequestBody { quorum: TWO, ..changed.clone() };
    assert_eq!(objection(&for_two), Some(CallObjection::OtherSigners(TWO)));
    assert_eq!(permit(&for_two), None);
    let kill = machine.kill(&changed);
    assert_eq!((objection(&changed), permit(&changed)), (Some(CallObjection::Killed), None));

    machine.revoke(&kill);
    assert_eq!(permit(&changed).unwrap().arguments, Some(arguments));
    assert_eq!(permit(&changed), None);
}

#[test]
fn a_revocation_holds_against_an_approval_in_hand_and_one_that_comes_later() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let approved = machine.approve(&shown);
    let in_hand = approval(&machine, &shown);
    machine.revoke(&approved);
    assert_eq!(machine.authority().permit_call(&in_hand, request(&shown), &used()).unwrap(), None);

    let late = machine.sign(&shown, machine.yes(&shown), &[&ADA]);
    machine.revoke(&late);
    machine.admit(late);
    assert!(!runs(&machine, &shown));
}

#[test]
fn no_approval_is_taken_in_without_its_request() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let proof = machine.sign(&shown, machine.yes(&shown), &[&ADA]).proof;
    let admitted = machine.authority().admit_veto(&proof, &RequestSummary::of(&shown));
    assert!(matches!(admitted, Err(AuthorityError::Refused(Refusal::NotAsShown))));
    assert_eq!(machine.history(1), []);
}

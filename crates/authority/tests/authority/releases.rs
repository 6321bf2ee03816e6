//! Drafts, releases and the pass that a running deploy holds.

use std::sync::Arc;

use vetogate_authority::ItemStatus;
use vetogate_authority::items::{ApprovedRelease, DeployPass, PassRefusal, Submission};
use vetogate_sign::{Kind, Outcome, RequestBody, RequestState};
use vetogate_test_machine::{ADA, Answered, BOB, EVE, HOUR, Machine, files_below, release};

use crate::support::{item, publish, submission, used};

fn post(machine: &Machine, kind: Kind, fingerprint: &str) -> RequestBody {
    release(machine, kind, "post.md", fingerprint)
}

fn state(machine: &Machine, all: &[&Answered], kind: Kind, version: &str) -> Option<RequestState> {
    item(machine, all).at_gate(kind, version).map(|it| it.state)
}

fn permits(machine: &Machine, status: &ItemStatus) -> bool {
    machine.authority().permit_release(status, &used()).unwrap().is_some()
}

#[test]
fn only_a_final_approval_publishes_and_it_does_so_once() {
    let machine = Machine::new("");
    let [text, last] =
        [Kind::Draft, Kind::Release].map(|it| machine.approve(&post(&machine, it, "1")));
    assert_eq!(state(&machine, &[&text], Kind::Draft, "1"), Some(RequestState::Approved));
    assert_eq!(state(&machine, &[&text], Kind::Release, "1"), None);
    assert_eq!(state(&machine, &[&text, &last], Kind::Release, "2"), None);
    assert_eq!(publish(&machine, &text), None);

    let in_hand = item(&machine, &[&last]);
    let expected = ApprovedRelease { request: 2, fingerprint: "1".to_owned() };
    assert_eq!(*publish(&machine, &last).unwrap(), expected);
    assert!(!permits(&machine, in_hand.at_gate(Kind::Release, "1").unwrap()));
    assert_eq!(state(&machine, &[&last], Kind::Release, "1"), None);
}

#[test]
fn the_latest_request_about_the_same_bytes_counts() {
    let machine = Machine::new("");
    let shown = post(&machine, Kind::Release, "1");
    let (approved, sent_back) =
        (machine.approve(&shown), machine.decide(&shown, Outcome::SentBack));
    let state = |all: [&Answered; 2]| state(&machine, &all, Kind::Release, "1");
    assert_eq!(state([&approved, &sent_back]), Some(RequestState::SentBack));
    assert_eq!(state([&sent_back, &approved]), Some(RequestState::Approved));
}

#[test]
fn a_queue_that_says_approved_publishes_nothing() {
    let machine = Machine::new("");
    let shown = post(&machine, Kind::Release, "1");
    for by in [&ADA, &EVE] {
        let reported = machine.sign(&shown, machine.yes(&shown), &[by]);
        assert_eq!(state(&machine, &[&reported], Kind::Release, "1"), None);
    }
}

#[test]
fn an_approval_in_hand_publishes_no_other_bytes_and_not_after_its_end() {
    let machine = Machine::new("");
    let approved = machine.approve(&post(&machine, Kind::Release, "1"));
    let in_hand = item(&machine, &[&approved]).at_gate(Kind::Release, "1").unwrap().clone();
    let mut swapped = in_hand.clone();
    let shown = Arc::new(post(&machine, Kind::Release, "2"));
    swapped.submission = Some(Submission { shown, ..submission(&machine, &approved) });
    assert!(!permits(&machine, &swapped));

    let signed_at = machine.clock.now();
    machine.advance(HOUR);
    assert!(!permits(&machine, &in_hand));
    machine.clock.set(signed_at);
    machine.set_policy("", &[&BOB]);
    assert!(!permits(&machine, &in_hand));
    machine.set_policy("", &[&ADA]);
    machine.revoke(&approved);
    assert!(!permits(&machine, &in_hand));
}

#[test]
fn a_kill_at_either_gate_bars_every_version_of_that_item_until_it_is_revoked() {
    let machine = Machine::new("");
    let approved = machine.approve(&post(&machine, Kind::Release, "1"));
    let other = machine.approve(&release(&machine, Kind::Release, "other.md", "1"));
    let in_hand = item(&machine, &[&approved]);
    let kill = machine.kill(&post(&machine, Kind::Draft, "2"));
    assert_eq!(state(&machine, &[&approved], Kind::Release, "1"), Some(RequestState::Killed));
    assert!(!permits(&machine, in_hand.at_gate(Kind::Release, "1").unwrap()));
    assert!(publish(&machine, &other).is_some());
    machine.revoke(&kill);
    assert!(publish(&machine, &approved).is_some());
}

fn running_deploy(machine: &Machine) -> (DeployPass, String) {
    let permit = publish(machine, &machine.approve(&post(machine, Kind::Release, "1"))).unwrap();
    let pass = DeployPass::issue(&machine.system(), permit).unwrap();
    let id = pass.id().to_str().unwrap().to_owned();
    (pass, id)
}

#[test]
fn a_deploy_pass_lets_the_signed_bytes_be_published_once_and_sent_once() {
    let machine = Machine::new("");
    let (_pass, id) = running_deploy(&machine);
    let redeem = |bytes, to_send| DeployPass::redeem(&machine.system(), &id, bytes, to_send);
    assert!(matches!(redeem("2", false), Err(PassRefusal::OtherBytes)));
    DeployPass::check(&machine.system(), &id, "1").unwrap();
    for to_send in [false, true] {
        assert_eq!(redeem("1", to_send).unwrap().request, 1);
        assert!(matches!(redeem("1", to_send), Err(PassRefusal::AlreadyUsed)));
    }
}

#[test]
fn a_deploy_pass_ends_with_its_deploy_even_if_its_files_are_left() {
    let machine = Machine::new("");
    let (pass, id) = running_deploy(&machine);
    let is_refused = |id: &str| {
        let redeemed = DeployPass::redeem(&machine.system(), id, "1", false);
        matches!(redeemed, Err(PassRefusal::NotRunning))
    };
    // A path could lead to a folder that an agent has made.
    for other in ["", "unknown", &format!("../running/{id}"), pass.folder().to_str().unwrap()] {
        assert!(is_refused(other), "{other}");
    }

    let left = files_below(pass.folder()).into_iter().map(|file| (machine.read(&file), file));
    let left: Vec<_> = left.collect();
    drop(pass);
    left.iter().for_each(|(text, file)| machine.write(file, text));
    assert!(is_refused(&id));
}

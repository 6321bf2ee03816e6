//! Decisions that were left half made, and a queue that is lost.

use std::fs;

use vetogate_authority::LogStatus;
use vetogate_requests::Reply;
use vetogate_sign::{Decision, Kind, RequestState, Signed};
use vetogate_sys::Lock;
use vetogate_test_machine::{ADA, BOB, EVE, Machine, files_below, push, release};

use crate::support::{Inbox, choice};

fn intents(inbox: &Inbox) -> Vec<std::path::PathBuf> {
    files_below(&inbox.system().state.deciding())
}

/// Runs `work` while nothing can be logged.
fn without_log(inbox: &Inbox, work: impl FnOnce()) {
    let (log, aside) = (inbox.system().state.log(), inbox.home.join("log"));
    fs::rename(&log, &aside).unwrap();
    fs::create_dir(&log).unwrap();
    work();
    fs::remove_dir(&log).unwrap();
    fs::rename(&aside, &log).unwrap();
}

/// Leaves an approval of request 1 that the queue has, and that is not in force.
fn half_decided() -> Inbox {
    let inbox = Inbox::new("");
    let signed = inbox.signed(&ADA, &[choice(inbox.file_push("main"), Reply::APPROVE)]);
    without_log(&inbox, || assert!(inbox.requests().submit(&signed).is_err()));
    assert!(inbox.in_force().is_empty());
    inbox
}

fn open_queue(inbox: &Inbox) {
    inbox.requests().queue().unwrap();
}

#[test]
fn the_next_process_that_can_finishes_an_abandoned_decision() {
    let inbox = half_decided();
    without_log(&inbox, || open_queue(&inbox));
    assert!(inbox.in_force().is_empty());
    open_queue(&inbox);
    assert_eq!((inbox.in_force(), inbox.history(1)), (vec![1], vec![LogStatus::Approved]));
    assert!(intents(&inbox).is_empty());
}

#[test]
fn a_decision_that_a_process_is_still_at_work_on_is_left_to_it() {
    let inbox = half_decided();
    let at_work = Lock::take(&intents(&inbox)[0].with_extension("lock")).unwrap();
    open_queue(&inbox);
    assert!(inbox.in_force().is_empty());
    drop(at_work);
    // A child of another test's thread shares the lock between its fork and its exec.
    let is_finished = |_| {
        open_queue(&inbox);
        inbox.in_force() == [1]
    };
    assert!((0..1000).any(is_finished));
}

#[test]
fn a_note_of_intent_proves_nothing() {
    let inbox = Inbox::new("");
    let forged = inbox.signed(&EVE, &[choice(inbox.file_push("a"), Reply::APPROVE)]);
    inbox.requests().queue().unwrap().record(&forged, "ada").unwrap();
    inbox.file_push("b");
    let note = inbox.system().state.deciding().join("sqlite/planted.json");
    inbox.write(note, r#"{"version": 1, "requests": [1, 2, 3]}"#);
    open_queue(&inbox);
    assert!(inbox.in_force().is_empty() && intents(&inbox).is_empty());
    assert!(inbox.poll(1, &push(&inbox, "a")).is_err());
}

#[test]
fn if_the_queue_cannot_record_it_an_approval_is_revoked_all_the_same_and_a_kill_is_not() {
    let inbox = Inbox::new("");
    let (approved, killed) = (inbox.file_push("a"), inbox.file_push("b"));
    inbox.reply(approved, Reply::APPROVE);
    inbox.reply(killed, Reply::Kill);
    let signed = inbox.signed(&ADA, &[approved, killed].map(|it| choice(it, Reply::Revoke)));
    let (requests, deciding) = (inbox.requests(), inbox.system().state.deciding());
    requests.queue().unwrap();
    fs::remove_dir_all(&deciding).unwrap();
    fs::write(&deciding, "").unwrap();
    assert!(requests.submit(&signed).is_err());
    assert_eq!(inbox.in_force(), [killed]);

    fs::remove_file(&deciding).unwrap();
    requests.submit(&signed).unwrap();
    assert_eq!((inbox.in_force(), inbox.state(killed).0), (vec![], RequestState::Revoked));
}

/// An approval and the kill of a draft, which are in force and have lost their queue.
fn without_queue() -> (Inbox, [Decision; 2]) {
    let inbox = Inbox(Machine::new(&(BOB.listing() + "kinds = ['call']")));
    let approved = inbox.reply(inbox.file_push("a"), Reply::APPROVE);
    let killed =
        inbox.reply(inbox.file(&release(&inbox, Kind::Draft, "post.md", "1")), Reply::Kill);
    inbox.lose_queue();
    (inbox, [approved, killed])
}

fn revocations(inbox: &Inbox, by: &vetogate_test_machine::Person, all: &[Decision]) -> Signed {
    inbox.signed_as_given(by, all.iter().map(|it| it.revocation(None).unwrap()).collect())
}

#[test]
fn a_new_queue_gives_no_request_the_number_of_a_decision_in_force() {
    let (inbox, _) = without_queue();
    open_queue(&inbox);
    assert_eq!((inbox.file_push("b"), inbox.file_push("c")), (3, 4));
    assert_eq!(inbox.in_force(), [1, 2]);
}

#[test]
fn decisions_whose_requests_are_lost_can_still_be_revoked() {
    let (inbox, decisions) = without_queue();
    inbox.requests().submit_revocations(&revocations(&inbox, &ADA, &decisions)).unwrap();
    assert!(inbox.in_force().is_empty());
    let logged = inbox.entries().into_iter().filter(|it| it.to == LogStatus::Revoked);
    assert_eq!(Vec::from_iter(logged.map(|it| it.item)), ["git push origin a", "signs a draft"]);
}

#[test]
fn one_that_is_no_signers_revocation_of_a_decision_in_force_revokes_none_of_the_batch() {
    let (inbox, [approved, killed]) = without_queue();
    let unknown = approved.revocation(None).unwrap();
    let as_call = Decision { kind: Kind::Call, ..killed.clone() };
    let beside_approval = vec![
        unknown.clone(),
        inbox.sign(&push(&inbox, "b"), inbox.yes(&push(&inbox, "b")), &[&ADA]).decision().clone(),
    ];
    for refused in [
        revocations(&inbox, &EVE, std::slice::from_ref(&approved)),
        revocations(&inbox, &BOB, &[approved.clone(), killed.clone()]),
        revocations(&inbox, &BOB, &[as_call]),
        revocations(&inbox, &ADA, &[killed, unknown]),
        inbox.signed_as_given(&ADA, beside_approval),
    ] {
        assert!(inbox.requests().submit_revocations(&refused).is_err(), "{refused:?}");
        assert_eq!(inbox.in_force(), [1, 2], "{refused:?}");
    }
}

//! Requests that take two signers.

use vetogate_authority::DecisionStatus::{InForce, Waiting};
use vetogate_authority::LogStatus;
use vetogate_requests::{Reach, Reply};
use vetogate_sign::{Quorum, RequestBody, RequestState};
use vetogate_test_machine::{ADA, BOB, EVE, HOUR, Machine, push};

use crate::support::{Inbox, choice, with_reason};

const WAITING: (RequestState, vetogate_authority::DecisionStatus) =
    (RequestState::Waiting, Waiting);

/// Its request 1 takes both Ada and Bob.
fn for_two() -> Inbox {
    let inbox = Inbox(Machine::signed_for_by("", &[&ADA, &BOB]));
    let quorum = Quorum { signatures: 2, independent: false };
    inbox.file(&RequestBody { quorum, ..push(&inbox, "main") });
    inbox
}

#[test]
fn a_second_plain_approval_joins_the_first_and_the_same_signer_adds_nothing() {
    let inbox = for_two();
    let first = inbox.reply(1, Reply::APPROVE);
    assert_eq!(inbox.reply(1, Reply::APPROVE), first);
    assert_eq!((inbox.state(1), inbox.in_force()), (WAITING, vec![]));
    assert_eq!(inbox.submit(&BOB, choice(1, Reply::APPROVE)), first);
    assert_eq!(inbox.state(1), (RequestState::Approved, InForce));
    assert_eq!(inbox.history(1), [LogStatus::Waiting, LogStatus::Approved]);
    assert_eq!(inbox.entries().pop().unwrap().actor, "ada, bob");
}

#[test]
fn a_wider_approval_or_one_with_another_reason_is_joined_only_by_its_id() {
    let scope = Reply::Approve { reach: Reach::Session, arguments: None };
    for (first, second) in [
        (choice(1, scope), choice(1, Reply::APPROVE)),
        (with_reason(1, Reply::APPROVE, "Tested."), with_reason(1, Reply::APPROVE, "Urgent.")),
    ] {
        let inbox = for_two();
        let begun = inbox.submit(&ADA, first);
        assert_ne!(inbox.submit(&BOB, second).id, begun.id);
        assert_eq!(inbox.state(1), WAITING);
        assert_eq!(inbox.submit(&BOB, choice(1, Reply::Join(begun.id))), begun);
        assert_eq!(inbox.in_force(), [1]);
    }
}

#[test]
fn an_approval_that_has_expired_or_that_a_stranger_planted_is_not_joined() {
    let inbox = for_two();
    let expired = inbox.reply(1, Reply::APPROVE);
    inbox.advance(HOUR);
    let planted = inbox.signed(&EVE, &[choice(1, Reply::APPROVE)]);
    inbox.requests().queue().unwrap().record(&planted, "ada").unwrap();
    let fresh = inbox.submit(&BOB, choice(1, Reply::APPROVE));
    for id in [expired.id, planted.statement.claims()[0].id] {
        assert_ne!(fresh.id, id);
        assert!(inbox.refusal(&[choice(1, Reply::Join(id))]).contains("no such approval"));
    }
    assert_eq!(inbox.state(1), WAITING);
}

#[test]
fn one_signer_is_enough_to_say_no_and_to_revoke() {
    let inbox = for_two();
    inbox.reply(1, Reply::APPROVE);
    inbox.submit(&BOB, choice(1, Reply::Kill));
    assert_eq!(inbox.state(1), (RequestState::Killed, InForce));

    let inbox = for_two();
    for by in [&ADA, &BOB] {
        inbox.submit(by, choice(1, Reply::APPROVE));
    }
    inbox.reply(1, Reply::Revoke);
    assert!(inbox.in_force().is_empty());
}

#[test]
fn an_independent_signer_is_not_the_person_whose_agent_asks() {
    let inbox = Inbox(Machine::signed_for_by("", &[&ADA, &BOB]));
    let (quorum, person) = (Quorum { signatures: 1, independent: true }, Some("ada".to_owned()));
    inbox
        .reply(inbox.file(&RequestBody { quorum, person, ..push(&inbox, "main") }), Reply::APPROVE);
    assert_eq!(inbox.state(1), WAITING);
    inbox.submit(&BOB, choice(1, Reply::APPROVE));
    assert_eq!(inbox.in_force(), [1]);
}

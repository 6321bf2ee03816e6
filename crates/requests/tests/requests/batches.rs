//! One signature on several decisions is all or nothing, and can be submitted again.

use serde_json::json;
use vetogate_authority::DecisionStatus::{InForce, Waiting};
use vetogate_requests::{Choice, Reach, Reply};
use vetogate_sign::{Decision, Kind, Outcome, RequestState};
use vetogate_test_machine::{ADA, BOB, EVE, RED_FILE, plan, push, question};

use crate::support::{Inbox, choice, with_reason};

#[test]
fn one_signature_decides_several_and_submitting_it_again_changes_nothing() {
    let inbox = Inbox::new("");
    let (revoked, later) = (inbox.file_push("a"), inbox.file_push("b"));
    inbox.reply(revoked, Reply::APPROVE);
    let signed = inbox.signed(
        &ADA,
        &[
            choice(later, Reply::APPROVE),
            choice(revoked, Reply::Revoke),
            choice(inbox.file_push("c"), Reply::SendBack),
            with_reason(inbox.file(&plan(&inbox, RED_FILE, &[])), Reply::APPROVE, "Needed."),
        ],
    );
    let submit = || {
        let states = inbox.requests().submit(&signed).unwrap().into_iter().map(|it| it.state);
        (
            Vec::from_iter(states),
            inbox.in_force(),
            inbox.entries(),
            inbox.git(&["log", "--oneline"]),
        )
    };
    let first = submit();
    use RequestState::{Approved, Revoked, SentBack};
    assert_eq!(
        (&first.0[..], &first.1[..]),
        (&[Approved, Revoked, SentBack, Approved][..], &[2, 4][..])
    );
    assert_eq!(submit(), first);

    inbox.reply(later, Reply::Revoke);
    assert_eq!(submit().1, [4]);
}

#[test]
fn the_noes_of_a_batch_take_effect_before_its_yeses() {
    let inbox = Inbox::new("");
    let batch =
        [choice(inbox.file_push("a"), Reply::APPROVE), choice(inbox.file_push("b"), Reply::Kill)];
    inbox.requests().submit(&inbox.signed(&ADA, &batch)).unwrap();
    assert_eq!(Vec::from_iter(inbox.entries().iter().filter_map(|it| it.request)), [2, 1]);
}

#[test]
#[ignore = "slow"]
fn one_decision_that_is_refused_records_none_of_the_batch() {
    let inbox = Inbox::new(&(BOB.listing() + "kinds = ['call']"));
    let draft = |choice| inbox.requests().draft(&[choice]).unwrap().claims()[0].clone();
    let (waiting, killed, approved) =
        (inbox.file_push("a"), inbox.file_push("b"), inbox.file_push("c"));
    let too_late = draft(choice(killed, Reply::APPROVE));
    inbox.reply(killed, Reply::Kill);
    inbox.reply(approved, Reply::APPROVE);
    let other = draft(choice(inbox.file_push("d"), Reply::APPROVE));
    let asked = draft(choice(inbox.file(&question(&inbox)), Reply::SendBack));
    let decided = inbox.file_push("e");
    let overtaken = draft(choice(decided, Reply::APPROVE));
    inbox.reply(decided, Reply::SendBack);

    let sound = [(waiting, Reply::APPROVE), (killed, Reply::Revoke), (approved, Reply::Revoke)];
    let (sound, before) =
        (sound.map(|(number, reply)| draft(choice(number, reply))), inbox.entries());
    for (by, refused) in [
        (&EVE, other.clone()),
        (&BOB, asked.clone()),
        (&BOB, Decision { kind: Kind::Call, ..asked }),
        (&ADA, overtaken),
        (&ADA, too_late),
        (&ADA, Decision { request: None, ..other.clone() }),
        (&ADA, Decision { request: Some(99), ..other.clone() }),
        (&ADA, Decision { project: "other".to_owned(), ..other.clone() }),
        (&ADA, Decision { shown: push(&inbox, "z").digest(), ..other.clone() }),
        (&ADA, Decision { outcome: Outcome::Revoked(sound[0].id), ..other }),
    ] {
        let signed =
            inbox.signed_as_given(by, [&sound[..], std::slice::from_ref(&refused)].concat());
        assert!(inbox.requests().submit(&signed).is_err(), "{refused:?}");
        assert_eq!(inbox.state(waiting), (RequestState::Waiting, Waiting), "{refused:?}");
        assert_eq!((inbox.in_force(), inbox.entries()), (vec![killed, approved], before.clone()));
    }
    inbox.requests().submit(&inbox.signed_as_given(&BOB, sound.into())).unwrap();
    assert_eq!((inbox.state(waiting).1, inbox.in_force()), (InForce, vec![waiting]));
}

#[test]
fn a_plan_is_not_signed_together_with_words_that_its_record_would_publish() {
    let inbox = Inbox::new("");
    let recorded = with_reason(inbox.file(&plan(&inbox, RED_FILE, &[])), Reply::APPROVE, "Needed.");
    let number = inbox.file_push("main");
    let beside = |other: Choice| inbox.requests().draft(&[recorded.clone(), other]);
    beside(choice(number, Reply::APPROVE)).unwrap();
    beside(with_reason(number, Reply::SendBack, "Needed.")).unwrap();
    let arguments = Some(json!({"command": "npm publish --otp 123456"}));
    for private in [
        choice(number, Reply::Approve { reach: Reach::Once, arguments }),
        choice(number, Reply::Approve { reach: Reach::Session, arguments: None }),
        choice(number, Reply::Kill),
        with_reason(number, Reply::SendBack, "The client has left."),
    ] {
        assert!(beside(private).unwrap_err().to_string().contains("decide it on its own"));
    }
}

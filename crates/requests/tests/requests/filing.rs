//! Filing a request, filing it again, and hearing what came of it.

use std::time::Duration;

use vetogate_authority::DecisionStatus::{self, Expired, InForce, Used, Waiting};
use vetogate_authority::{LogStatus, RequestStatus};
use vetogate_requests::{Error, Filing, Reply};
use vetogate_sign::{Answer, Kind, RequestBody, RequestState};
use vetogate_sys::Clock;
use vetogate_test_machine::{ADA, BOB, DAY, HOUR, Machine, document, push, question};

use crate::support::{Inbox, choice};

fn code_review(inbox: &Inbox) -> RequestBody {
    document(inbox, Kind::Code, &[("Title", "Refunds")])
}

#[track_caller]
fn file(inbox: &Inbox, shown: &RequestBody) -> (u64, RequestState, DecisionStatus) {
    let status = inbox.filing().file(shown, Duration::ZERO, |_| panic!("it does not wait"));
    let RequestStatus { number, state, status, .. } = status.unwrap();
    (number, state, status)
}

#[test]
fn filing_twice_is_one_request_for_as_long_as_that_waits() {
    let inbox = Inbox::new("");
    let shown = question(&inbox);
    assert_eq!([inbox.file(&shown), inbox.file_push("a"), inbox.file(&shown)], [1, 2, 1]);
    assert_eq!(inbox.history(1), [LogStatus::Waiting]);
    assert_eq!(inbox.file(&RequestBody { session: None, ..push(&inbox, "a") }), 3);
    inbox.reply(1, Reply::SendBack);
    assert_eq!(inbox.file(&shown), 4);
    inbox.advance(DAY);
    assert_eq!(inbox.poll(4, &shown).unwrap().status, Expired);
    assert_eq!(inbox.file(&shown), 5);
}

#[test]
fn threads_that_file_the_same_request_get_one_number() {
    let inbox = Inbox::new("");
    let shown = question(&inbox);
    let numbers = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| inbox.file(&shown))).map(|it| it.join().unwrap())
    });
    assert_eq!((numbers, inbox.history(1)), ([1; 4], vec![LogStatus::Waiting]));
}

#[test]
fn an_asker_that_waits_is_told_its_number_and_then_the_decision() {
    let inbox = Inbox::new("");
    let shown = push(&inbox, "main");
    let approve = |number| drop(inbox.reply(number, Reply::APPROVE));
    let status = inbox.filing().file(&shown, HOUR, approve).unwrap();
    assert_eq!((status.number, status.status), (1, InForce));
    assert_eq!(inbox.history(1), [LogStatus::Waiting, LogStatus::Approved]);
}

#[test]
fn a_no_or_an_answer_is_heard_once_and_filing_again_is_then_a_new_request() {
    let inbox = Inbox::new("");
    let yes = Reply::Answer([("go".to_owned(), Answer::Confirm(true))].into());
    for (shown, reply, state) in [
        (code_review(&inbox), Reply::SendBack, RequestState::SentBack),
        (question(&inbox), yes, RequestState::Approved),
    ] {
        let (number, ..) = file(&inbox, &shown);
        assert_eq!(file(&inbox, &shown), (number, RequestState::Waiting, Waiting));
        inbox.reply(number, reply);
        assert_eq!(file(&inbox, &shown), (number, state, Used));
        assert_eq!(file(&inbox, &shown), (number + 1, RequestState::Waiting, Waiting));
    }
}

#[test]
fn an_approval_is_the_answer_to_filing_again_for_as_long_as_it_is_in_force() {
    let inbox = Inbox::new("");
    let shown = push(&inbox, "main");
    (0..2).for_each(|_| assert_eq!(file(&inbox, &shown).0, 1));
    assert_eq!(inbox.history(1), [LogStatus::Waiting]);
    inbox.reply(1, Reply::APPROVE);
    (0..2).for_each(|_| assert_eq!(file(&inbox, &shown), (1, RequestState::Approved, InForce)));
    inbox.advance(HOUR);
    assert_eq!(file(&inbox, &shown), (2, RequestState::Waiting, Waiting));
    inbox.reply(2, Reply::APPROVE);
    inbox.advance(HOUR);
    assert_eq!(file(&inbox, &shown).0, 3, "an approval that expired unheard is no answer");
}

#[test]
fn hearing_files_nothing_and_says_whether_the_decision_is_news() {
    let inbox = Inbox::new("");
    let shown = code_review(&inbox);
    let hear = || inbox.filing().hear(&shown).map(|(status, is_news)| (status.state, is_news));
    assert_eq!(hear(), None);
    assert_eq!(file(&inbox, &shown).0, 1);
    assert_eq!(hear(), Some((RequestState::Waiting, false)));
    inbox.reply(1, Reply::SendBack);
    assert_eq!([hear(), hear()], [true, false].map(|it| Some((RequestState::SentBack, it))));
}

#[test]
fn an_asker_takes_no_other_request_under_its_number_for_its_own() {
    let inbox = Inbox::new("");
    let shown = code_review(&inbox);
    assert_eq!(file(&inbox, &shown).0, 1);
    inbox.lose_queue();
    assert_eq!(inbox.file_push("main"), 1);
    assert!(inbox.filing().hear(&shown).is_none() && inbox.poll(1, &shown).is_err());
    inbox.submit(&ADA, choice(1, Reply::APPROVE));
    assert!(inbox.filing().hear(&shown).is_none() && inbox.poll(1, &shown).is_err());
    assert_eq!(file(&inbox, &shown), (2, RequestState::Waiting, Waiting));
}

#[test]
fn nothing_is_filed_where_no_policy_is_accepted_or_nobody_could_sign_it() {
    let unguarded = Machine::unguarded(Clock::real());
    assert!(matches!(Filing::at(unguarded.system(), &unguarded.project), Err(Error::NotGuarded)));
    let inbox = Inbox(Machine::signed_for_by(&(BOB.listing() + "kinds = ['policy']"), &[]));
    let filed = inbox.filing().file(&code_review(&inbox), Duration::ZERO, |_| ());
    assert!(matches!(filed, Err(Error::NoSigner(Kind::Code))));
}

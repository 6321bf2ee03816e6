//! From each reply to a decision in force.

use std::time::Duration;

use serde_json::{Value, json};
use vetogate_authority::DecisionStatus::{Expired, InForce, Revoked, Used};
use vetogate_authority::decisions::{RecordOrigin, title};
use vetogate_authority::proposal::{Edit, EditAction, Proposal};
use vetogate_authority::{LogStatus, Pause};
use vetogate_requests::{Reach, Reply, proposals};
use vetogate_sign::{Answer, Answers, Cover, Kind, Outcome, RequestBody, RequestState};
use vetogate_test_machine::{ADA, DAY, HOUR, RED_FILE, SECOND, plan, push, question, release};

use crate::support::{Inbox, choice, with_reason};

fn reaching(reach: Reach) -> Reply {
    Reply::Approve { reach, arguments: None }
}

fn changing(arguments: Value) -> Reply {
    Reply::Approve { reach: Reach::Once, arguments: Some(arguments) }
}

fn answers(answer: Answer) -> Answers {
    [("go".to_owned(), answer)].into()
}

#[test]
fn a_draft_stores_nothing_and_its_submission_gives_one_use_for_the_policys_time() {
    let inbox = Inbox::new("[approvals]\nlasts = '2h'");
    let shown = push(&inbox, "main");
    let signed = inbox.signed(&ADA, &[with_reason(inbox.file(&shown), Reply::APPROVE, " Fine. ")]);
    assert_eq!((inbox.state(1).0, inbox.in_force()), (RequestState::Waiting, vec![]));
    inbox.requests().submit(&signed).unwrap();
    assert_eq!((inbox.state(1), inbox.in_force()), ((RequestState::Approved, InForce), vec![1]));

    let decision = &signed.statement.claims()[0];
    assert_eq!(decision.outcome, Outcome::approve(&shown, inbox.clock.after(2 * HOUR)).unwrap());
    assert_eq!(decision.reason.as_deref(), Some("Fine."));
    assert_eq!(inbox.history(1), [LogStatus::Approved]);
}

#[test]
fn a_wider_approval_covers_the_scopes_for_a_session_or_for_up_to_thirty_days() {
    let inbox = Inbox::new("");
    for (branch, reach, session, lasts) in
        [("a", Reach::Session, Some("one"), DAY), ("b", Reach::For(30 * DAY), None, 30 * DAY)]
    {
        let shown = push(&inbox, branch);
        let decision = inbox.reply(inbox.file(&shown), reaching(reach));
        let grant = decision.grant().unwrap();
        assert_eq!((&grant.covers, grant.uses), (&Cover::Scopes(shown.scopes), None));
        assert_eq!((grant.session.as_deref(), grant.expires), (session, inbox.clock.after(lasts)));
    }
    let number = inbox.file(&RequestBody { session: None, ..push(&inbox, "c") });
    for (reach, why) in [
        (Reach::For(30 * DAY + SECOND), "at most 30 days"),
        (Reach::For(Duration::ZERO), "for some time"),
        (Reach::Session, "no agent session"),
    ] {
        assert!(inbox.refusal(&[choice(number, reaching(reach))]).contains(why), "{reach:?}");
    }
}

#[test]
fn changed_arguments_are_an_object_for_one_run_of_a_call() {
    let inbox = Inbox::new("");
    let (number, instead) = (inbox.file_push("a"), json!({"command": "git push origin fix"}));
    let for_session = Reply::Approve { reach: Reach::Session, arguments: Some(instead.clone()) };
    let post = inbox.file(&release(&inbox, Kind::Release, "post.md", "1"));
    for (refused, why) in [
        (choice(number, for_session), "for one run"),
        (choice(number, changing(json!("ls"))), "JSON object"),
        (choice(post, changing(instead.clone())), "only a call"),
    ] {
        assert!(inbox.refusal(&[refused]).contains(why), "{why}");
    }
    let arguments = |number, new| inbox.reply(number, changing(new)).grant().cloned()?.arguments;
    assert_eq!(arguments(number, instead.clone()), Some(instead));
    assert_eq!(arguments(inbox.file_push("b"), json!({"command": "git push origin b"})), None);
}

#[test]
fn a_call_is_sent_back_or_killed_and_any_decision_can_be_revoked_once() {
    let inbox = Inbox::new("");
    for (reply, state, logged) in [
        (Reply::APPROVE, RequestState::Approved, LogStatus::Approved),
        (Reply::SendBack, RequestState::SentBack, LogStatus::SentBack),
        (Reply::Kill, RequestState::Killed, LogStatus::Killed),
    ] {
        let number = inbox.file_push("main");
        assert!(inbox.refusal(&[choice(number, Reply::Revoke)]).contains("no such decision"));
        inbox.reply(number, reply.clone());
        assert_eq!(inbox.state(number), (state, InForce));
        assert!(inbox.refusal(&[choice(number, reply)]).contains("already been decided"));

        inbox.reply(number, Reply::Revoke);
        assert!(inbox.in_force().is_empty());
        assert_eq!(inbox.state(number), (RequestState::Revoked, Revoked));
        assert_eq!(inbox.history(number), [logged, LogStatus::Revoked]);
        assert!(inbox.refusal(&[choice(number, Reply::Revoke)]).contains("no such decision"));
    }
}

#[test]
fn a_request_that_has_expired_is_not_decided_even_by_an_earlier_signature() {
    let inbox = Inbox::new("");
    let approve = [choice(inbox.file_push("main"), Reply::APPROVE)];
    inbox.advance(DAY - SECOND);
    let signed = inbox.signed(&ADA, &approve);
    inbox.advance(SECOND);
    assert!(inbox.refusal(&approve).contains("expired"));
    assert!(inbox.requests().submit(&signed).is_err());
    assert_eq!((inbox.state(1), inbox.in_force()), ((RequestState::Expired, Expired), vec![]));
}

#[test]
fn a_question_takes_answers_of_its_types_and_its_asker_gets_them() {
    let inbox = Inbox::new("");
    let (shown, yes) = (question(&inbox), answers(Answer::Confirm(true)));
    let (number, call) = (inbox.file(&shown), inbox.file_push("main"));
    for (refused, why) in [
        (choice(number, Reply::APPROVE), "take answers"),
        (choice(number, Reply::Answer(answers(Answer::Text("perhaps".into())))), "yes or no"),
        (choice(call, Reply::Answer(yes.clone())), "asks no questions"),
    ] {
        assert!(inbox.refusal(&[refused]).contains(why), "{why}");
    }
    inbox.reply(number, Reply::Answer(yes.clone()));
    let heard = inbox.poll(number, &shown).unwrap();
    assert_eq!(heard.verified().unwrap().answers_to(&shown), Ok(&yes));
}

#[test]
fn a_plan_is_approved_with_a_reason_within_its_term_and_gets_a_record() {
    let inbox = Inbox::new("");
    let shown = plan(&inbox, RED_FILE, &[("Answer 1: Which table?", "A new one.")]);
    let number = inbox.file(&shown);
    let past = inbox.file(&plan(&inbox, RED_FILE, &[(title::EXPIRES, "2020-01-01")]));
    let reasoned = |reply| with_reason(number, reply, "Finance needs it.");
    for (refused, why) in [
        (with_reason(number, Reply::APPROVE, " "), "with a reason"),
        (reasoned(reaching(Reach::For(48 * HOUR + SECOND))), "48 hours"),
        (reasoned(reaching(Reach::Session)), "only a call"),
        (reasoned(changing(json!({"2": "No."}))), "no answer 2"),
        (reasoned(changing(json!({"1": ""}))), "takes the place"),
        (with_reason(past, Reply::APPROVE, "Late."), "has passed"),
    ] {
        assert!(inbox.refusal(&[refused]).contains(why), "{why}");
    }
    let decision = inbox.submit(&ADA, reasoned(changing(json!({"1": "The old one."}))));
    let grant = decision.grant().unwrap();
    assert_eq!((grant.uses, grant.expires), (None, inbox.clock.after(48 * HOUR)));
    let record = RecordOrigin::written(&inbox.system(), &shown, decision.id).unwrap();
    assert!(inbox.read(record.file).contains("The old one.") && record.trouble.is_none());
    assert_eq!(inbox.state(number), (RequestState::Approved, InForce));
}

#[test]
fn only_the_approval_of_a_proposal_makes_its_edit_and_only_while_that_fits() {
    let inbox = Inbox::new("[zones]\nauthority = ['prices.md']");
    inbox.write("prices.md", "Basic costs 10.\n");
    let proposal = Proposal {
        target: "prices.md".to_owned(),
        edit: Edit {
            action: EditAction::Change,
            was: "costs 10".into(),
            becomes: "costs 12".into(),
        },
        why: "Asked for.\n\nSource: a call".to_owned(),
        submitted_by: "agent".to_owned(),
        date: "2027-01-02".parse().unwrap(),
    };
    let shown = proposals::request(&inbox.system(), &inbox.accepted(), &inbox.project, &proposal);
    let shown = shown.unwrap();
    inbox.reply(inbox.file(&shown), Reply::SendBack);
    assert_eq!(inbox.read("prices.md"), "Basic costs 10.\n");

    let number = inbox.file(&shown);
    inbox.write("prices.md", "Team costs 10.\n");
    assert!(inbox.refusal(&[choice(number, Reply::APPROVE)]).contains("not as they were shown"));
    inbox.write("prices.md", "Basic costs 10.\n");
    inbox.reply(number, Reply::APPROVE);
    assert_eq!(inbox.read("prices.md"), "Basic costs 12.\n");

    inbox.write("prices.md", "Basic costs 10.\n");
    assert_eq!(inbox.poll(number, &shown).unwrap().status, Used);
    assert_eq!(inbox.read("prices.md"), "Basic costs 10.\n");
}

#[test]
fn the_approval_of_a_resume_ends_the_pause() {
    let inbox = Inbox::new("");
    let (system, ask) = (inbox.system(), || inbox.requests().request_resume().unwrap());
    assert_eq!(ask(), None);
    Pause::begin(&system, "ada").unwrap();
    inbox.reply(ask().unwrap(), Reply::SendBack);
    assert!(Pause::is_on(&system));
    inbox.reply(ask().unwrap(), Reply::APPROVE);
    assert!(!Pause::is_on(&system));
}

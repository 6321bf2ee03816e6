//! What is said to have become of a decision, for each kind of request.

use vetogate_authority::DecisionStatus::{self, *};
use vetogate_authority::decisions::title;
use vetogate_authority::items::ReleaseRequest;
use vetogate_authority::{Authority, CallAnswer, DISCLOSED_TEXT};
use vetogate_sign::{
    Answer, Bars, Content, Kind, Outcome, RequestBody, RequestReport, RequestState, Section,
};
use vetogate_sys::Id;
use vetogate_test_machine::{
    ADA, Answered, DAMAGES, EVE, HOUR, Machine, RED_FILE, SECOND, document, plan, push, question,
    release,
};

use crate::support::{answer, assert_closed, publish, record_files, runs, submission, used};

/// A request of each kind, which differs from those made with another `name`.
fn each_kind(machine: &Machine, name: &str) -> impl Iterator<Item = RequestBody> {
    let with = |content| RequestBody { content, ..question(machine) };
    Kind::ALL.iter().map(move |&kind| match kind {
        Kind::Call => push(machine, name),
        Kind::Question => question(machine),
        Kind::Plan | Kind::Override => {
            document(machine, kind, &[(title::PATHS, name), (title::BRANCH, "main")])
        }
        Kind::Draft | Kind::Release => release(machine, kind, name, "1"),
        Kind::Proposal | Kind::Code => document(machine, kind, &[(title::TITLE, name)]),
        Kind::Disclosure => document(machine, kind, &[(DISCLOSED_TEXT, name)]),
        Kind::Resume => with(Content::Resume { pause: Id::random().unwrap() }),
        Kind::Policy => {
            let (text, loosens, tightens) = (name.to_owned(), Vec::new(), Vec::new());
            with(Content::Policy { text, previous: None, loosens, tightens })
        }
    })
}

/// An approval of each kind whose approval holds a grant.
fn each_grant(machine: &Machine) -> Vec<Answered> {
    let granting = |it: &RequestBody| it.content.kind().rules().approval.is_grant();
    each_kind(machine, "a").filter(granting).map(|it| machine.approve(&it)).collect()
}

#[track_caller]
fn assert_all(machine: &Machine, all: &[Answered], expected: DecisionStatus) {
    let statuses = all.iter().map(|it| (it.decision().kind, machine.status(it)));
    let others: Vec<_> = statuses.filter(|(_, status)| *status != expected).collect();
    assert!(!all.is_empty() && others.is_empty(), "not {expected}: {others:?}");
}

#[test]
fn without_a_signature_a_request_waits_or_has_expired_whatever_its_queue_says() {
    let machine = Machine::new("");
    let authority = machine.authority();
    for shown in each_kind(&machine, "a") {
        let status = |state| {
            let found = authority.status(&shown, &RequestReport { number: 1, state, proof: None });
            found.map(|it| (it.state, it.status)).unwrap()
        };
        assert_eq!(status(RequestState::Waiting), (RequestState::Waiting, Waiting));
        assert_eq!(status(RequestState::Approved), (RequestState::Waiting, Waiting));
        assert_eq!(status(RequestState::Expired), (RequestState::Expired, Expired));
    }
    let shown = push(&machine, "main");
    let forged = machine.sign(&shown, machine.yes(&shown), &[&EVE]);
    assert!(authority.status(&shown, &forged.report()).is_err());
}

#[test]
fn a_grant_is_void_before_its_date_and_in_force_until_it_expires_or_is_revoked() {
    let machine = Machine::new("");
    let (all, signed_at) = (each_grant(&machine), machine.clock.now());
    machine.clock.set(signed_at - HOUR);
    assert_all(&machine, &all, Void);
    machine.clock.set(signed_at + (HOUR - SECOND));
    assert_all(&machine, &all, InForce);
    machine.advance(SECOND);
    assert_all(&machine, &all, Expired);

    machine.clock.set(signed_at);
    let revocations: Vec<_> = all.iter().map(|it| machine.revoke(it)).collect();
    assert_all(&machine, &revocations, Revoked);
    // A queue that has not heard of the revocations still reports the approvals.
    assert_all(&machine, &all, Revoked);
}

#[test]
fn a_grant_whose_file_is_lost_is_void_but_for_a_plan_which_goes_by_its_record() {
    let machine = Machine::new("");
    let opens_paths = |it: &Answered| matches!(it.decision().kind, Kind::Plan | Kind::Override);
    let (plans, others): (Vec<_>, Vec<_>) = each_grant(&machine).into_iter().partition(opens_paths);
    machine.stored("\"lapses\"").iter().for_each(|file| DAMAGES[2](file));
    assert_all(&machine, &others, Void);
    assert_all(&machine, &plans, InForce);
    for [page, _] in plans.iter().map(|it| record_files(&machine, it)) {
        machine.write(&page, &(machine.read(&page) + "And more.\n"));
    }
    assert_all(&machine, &plans, NoLongerFits);
}

#[test]
fn what_is_only_carried_for_another_machine_is_said_to_be_there() {
    let machine = Machine::new("");
    let carrier = Authority::carrying(&machine.system(), machine.accepted().trust()).unwrap();
    for shown in each_kind(&machine, "a") {
        let rules = shown.content.kind().rules();
        let mut outcomes = Vec::new();
        outcomes.extend(rules.approval.is_grant().then(|| machine.yes(&shown)));
        outcomes.extend((rules.kill != Bars::Nothing).then(|| Outcome::kill(&shown)));
        outcomes.extend((rules.kill == Bars::Targets).then_some(Outcome::SentBack));
        for outcome in outcomes {
            let report = machine.sign(&shown, outcome, &[&ADA]).report();
            assert_eq!(carrier.status(&shown, &report).unwrap().status, Elsewhere, "{shown:?}");
        }
    }
}

#[test]
fn an_approval_without_a_grant_is_used_at_once() {
    let machine = Machine::new("");
    let answers = [("go".to_owned(), Answer::Confirm(true))];
    let approve = |shown: RequestBody| match Outcome::answer(&shown, answers.clone().into()) {
        Ok(outcome) => machine.decide(&shown, outcome),
        Err(_) => machine.approve(&shown),
    };
    let all = each_kind(&machine, "a").filter(|it| !it.content.kind().rules().approval.is_grant());
    assert_all(&machine, &all.map(approve).collect::<Vec<_>>(), Used);
}

#[test]
fn a_call_a_release_and_a_proposal_stay_used_after_their_term() {
    let machine = Machine::new("");
    let call = machine.approve(&push(&machine, "main"));
    let post = machine.approve(&release(&machine, Kind::Release, "post.md", "1"));
    let proposal = machine.approve(&document(&machine, Kind::Proposal, &[]));
    assert!(runs(&machine, &call.shown) && publish(&machine, &post).is_some());
    machine.authority().close_proposal(proposal.id(), true, &used()).unwrap();
    machine.advance(HOUR);
    assert_all(&machine, &[call, post, proposal], Used);
}

#[test]
fn a_no_is_in_force_only_where_it_bars_something() {
    let machine = Machine::new("");
    for shown in each_kind(&machine, "a") {
        let kind = shown.content.kind();
        let (kill, sent_back) = (machine.kill(&shown), machine.decide(&shown, Outcome::SentBack));
        let expected = match kind {
            Kind::Call => (InForce, InForce),
            Kind::Draft | Kind::Release => (InForce, Used),
            _ => (Used, Used),
        };
        assert_eq!((machine.status(&kill), machine.status(&sent_back)), expected, "{kind}");
        if expected.0 == InForce {
            machine.revoke(&kill);
            assert_eq!(machine.status(&kill), Revoked, "{kind}");
        }
    }
}

#[test]
fn a_call_that_was_sent_back_is_used_once_heard_and_else_expires() {
    let machine = Machine::new("");
    let [heard, unheard] =
        ["a", "b"].map(|branch| machine.decide(&push(&machine, branch), Outcome::SentBack));
    let CallAnswer::SentBack(veto) = answer(&machine, &heard.shown) else { panic!("no veto") };
    machine.authority().hear(&veto, &heard.shown).unwrap();
    machine.advance(HOUR);
    assert_eq!((machine.status(&heard), machine.status(&unheard)), (Used, Expired));
}

#[test]
fn a_call_no_longer_fits_once_it_has_come_with_other_facts_and_runs_if_they_change_back() {
    let machine = Machine::new("");
    let shown = push(&machine, "main");
    let approved = machine.approve(&shown);
    let mut changed = shown.clone();
    let Content::Call { facts, .. } = &mut changed.content else { panic!("not a call") };
    facts.push(Section { title: "Commits".to_owned(), text: "one more".to_owned() });
    let found = answer(&machine, &changed);
    assert!(matches!(found, CallAnswer::Undecided { no_longer_fits: Some(1), .. }), "{found:?}");
    assert_eq!(machine.status(&approved), NoLongerFits);
    assert!(runs(&machine, &shown));
    assert_eq!(machine.status(&approved), Used);
}

#[test]
fn a_draft_or_release_that_has_changed_is_replaced_only_by_a_later_request_at_its_gate() {
    let machine = Machine::new("");
    let submit = |kind, version| machine.approve(&release(&machine, kind, "post.md", version));
    for (kind, other_gate) in [(Kind::Draft, Kind::Release), (Kind::Release, Kind::Draft)] {
        let first = submit(kind, "1");
        let later = [other_gate, kind].map(|kind| submission(&machine, &submit(kind, "2")));
        let request = ReleaseRequest(&first.shown);
        for status in [InForce, Waiting] {
            assert_eq!(status.of_item(request, &later, Some("1")), status);
            assert_eq!(status.of_item(request, &later[..1], Some("2")), NoLongerFits);
            assert_eq!(status.of_item(request, &later, Some("2")), Replaced);
        }
        assert_eq!(Revoked.of_item(request, &later, None), Revoked);
    }
}

#[test]
fn a_plan_has_expired_once_a_shorter_term_in_the_policy_has_closed_its_paths() {
    let machine = Machine::new("");
    let shown = plan(&machine, RED_FILE, &[]);
    let signed =
        machine.decide(&shown, Outcome::approve(&shown, machine.clock.after(40 * HOUR)).unwrap());
    machine.set_policy("[decisions]\nlasts = '1d'", &[&ADA]);
    machine.advance(24 * HOUR);
    assert_closed(&machine, RED_FILE, "expired");
    assert_eq!(machine.status(&signed), Expired);
    assert_eq!(machine.authority().in_force().unwrap(), []);
}

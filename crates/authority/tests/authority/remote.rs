//! An approval from an inbox on another machine counts only while that inbox confirms it.

use vetogate_authority::{
    Authority, CallAnswer, DISCLOSED_TEXT, DecisionSource, RemoteInbox, RemoteState, SyncError,
    SyncQuery,
};
use vetogate_policy::sections::decisions::PlanLookup as _;
use vetogate_sign::{Kind, Outcome, RequestBody};
use vetogate_sys::Id;
use vetogate_test_machine::{
    ADA, Answered, DAMAGES, Machine, RED_FILE, document, plan, push, release,
};

use crate::support::{has_cached_plans, permit_through, publish, request, with_plans};

/// The approvals that it lists as given, or `None` if it is down.
struct Server(Option<Vec<Id>>);

impl RemoteInbox for Server {
    fn sync(&self, _: &SyncQuery) -> Result<Vec<Id>, SyncError> {
        let down = SyncError::Unreachable { why: "it is down".to_owned(), unheard: Vec::new() };
        self.0.clone().ok_or(down)
    }
}

fn connected() -> Machine {
    let machine = Machine::new("");
    let (system, project) = (machine.system(), machine.accepted().name);
    machine.write(system.state.remote(&project), "{}");
    RemoteState::set_paused(&system, &project, false).unwrap();
    machine
}

fn fetch_approval(machine: &Machine, shown: &RequestBody) -> Answered {
    let answered = machine.sign(shown, machine.yes(shown), &[&ADA]);
    let source = DecisionSource::RemoteInbox(answered.number());
    machine.authority().admit(&answered.proof, shown, source).unwrap();
    machine.admit(answered)
}

#[test]
fn a_call_runs_only_once_the_inbox_has_confirmed_its_approval() {
    let machine = connected();
    let approved = fetch_approval(&machine, &push(&machine, "main"));
    let (authority, call) = (machine.authority(), request(&approved.shown));
    let lists_it = Server(Some(vec![approved.id()]));
    assert!(matches!(authority.answer(call, &lists_it), Ok(CallAnswer::Approved(_))));
    assert!(matches!(authority.answer(call, &Server(None)), Ok(CallAnswer::Unreachable(_))));
    assert_eq!(permit_through(&authority, call, &Server(Some(Vec::new()))), None);
    assert!(permit_through(&authority, call, &lists_it).is_some());
    assert_eq!(permit_through(&authority, call, &lists_it), None);
}

#[test]
fn a_release_that_this_process_has_not_had_confirmed_is_not_published() {
    let machine = connected();
    let approved = fetch_approval(&machine, &release(&machine, Kind::Release, "post.md", "1"));
    assert_eq!(publish(&machine, &approved), None);
}

#[test]
fn a_plan_opens_its_paths_only_while_the_inbox_confirms_it() {
    let machine = connected();
    let (approved, policy) =
        (fetch_approval(&machine, &plan(&machine, RED_FILE, &[])), machine.accepted().policy);
    let opens = |server: Server| {
        with_plans(&machine, &server, |plans| {
            let opens = plans.opening(&policy, &machine.project, RED_FILE).is_ok();
            assert_eq!(plans.permit_all(&policy).unwrap().patterns.len(), usize::from(opens));
            opens
        })
    };
    let mut answers = (0..10_000).map(|_| assert!(opens(Server(Some(vec![approved.id()])))));
    assert!(answers.any(|()| has_cached_plans(&machine)));
    assert!(!opens(Server(None)) && !opens(Server(Some(Vec::new()))));
}

#[test]
fn a_kill_and_a_pause_that_are_known_here_hold_while_the_inbox_is_down() {
    let machine = connected();
    let shown = push(&machine, "main");
    let answer = || machine.authority().answer(request(&shown), &Server(None)).unwrap();
    machine.kill(&shown);
    assert!(matches!(answer(), CallAnswer::Killed(_)));

    let (system, project) = (machine.system(), machine.accepted().name);
    RemoteState::set_paused(&system, &project, true).unwrap();
    let copies = machine.stored("is_paused");
    for copy in &copies {
        machine.write(copy, &machine.read(copy).replace("true", "false"));
        assert!(matches!(answer(), CallAnswer::Paused));
    }
    copies.iter().for_each(|copy| DAMAGES[0](copy));
    assert!(matches!(answer(), CallAnswer::Paused));
}

/// Fails each sync in the given way.
struct Failing<F>(F);

impl<F: Fn() -> SyncError> RemoteInbox for Failing<F> {
    fn sync(&self, _: &SyncQuery) -> Result<Vec<Id>, SyncError> {
        Err(self.0())
    }
}

#[test]
fn a_call_that_may_have_been_killed_unheard_is_not_merely_unreachable() {
    let machine = connected();
    let (main, topic) = (push(&machine, "main"), push(&machine, "topic"));
    let authority = machine.authority();
    let down =
        Failing(|| SyncError::Unreachable { why: "down".into(), unheard: main.scopes.clone() });
    assert!(matches!(authority.answer(request(&main), &down), Ok(CallAnswer::MayBeKilled(_))));
    assert!(matches!(authority.answer(request(&topic), &down), Ok(CallAnswer::Unreachable(_))));
    let full = Failing(|| SyncError::Local("the disk is full".into()));
    assert!(matches!(authority.answer(request(&topic), &full), Ok(CallAnswer::MayBeKilled(_))));

    machine.decide(&topic, Outcome::SentBack);
    assert!(matches!(authority.answer(request(&topic), &down), Ok(CallAnswer::SentBack(_))));
}

#[test]
fn a_released_text_counts_only_while_the_inbox_confirms_it() {
    let machine = connected();
    let shown = document(&machine, Kind::Disclosure, &[(DISCLOSED_TEXT, "Sales rose.")]);
    let approved = fetch_approval(&machine, &shown);
    assert!(machine.authority().permit_disclosure(&shown, &approved.proof).unwrap().is_none());
    let authority = machine.authority();
    authority
        .admit(&approved.proof, &shown, DecisionSource::RemoteInbox(approved.number()))
        .unwrap();
    assert!(authority.permit_disclosure(&shown, &approved.proof).unwrap().is_some());

    let (system, project) = (machine.system(), machine.accepted());
    let count = |server| Authority::disclosures(&system, &project, &server).unwrap().len();
    assert_eq!(count(Server(Some(vec![approved.id()]))), 1);
    assert_eq!(count(Server(Some(Vec::new()))), 0);
    assert_eq!(count(Server(None)), 0);
}

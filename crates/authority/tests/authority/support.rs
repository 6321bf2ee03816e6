//! Using decisions, as the gate and `ship` do.

use std::path::PathBuf;

use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::items::{ApprovedRelease, ReleaseRequest, Submission};
use vetogate_authority::plans::{Inquiry, LocalPlans, PullRequestState, PullRequests};
use vetogate_authority::{
    AllowedCall, Authority, Caching, CallAnswer, CallRequest, Checkpoint, ItemDecisions, LogEntry,
    LogStatus, Permit, RemoteInbox, SyncError, SyncQuery, VerifiedApproval,
};
use vetogate_policy::sections::decisions::PlanLookup as _;
use vetogate_sign::RequestBody;
use vetogate_sys::{Disk, Id};
use vetogate_test_machine::{Answered, Machine, files_below};

/// For a project that must ask no server.
pub struct Offline;

impl RemoteInbox for Offline {
    fn sync(&self, query: &SyncQuery) -> Result<Vec<Id>, SyncError> {
        panic!("a remote inbox was asked: {query:?}")
    }
}

impl PullRequests for Offline {
    fn state(&self, inquiry: &Inquiry) -> PullRequestState {
        panic!("GitHub was asked: {inquiry:?}")
    }
}

pub fn request(shown: &RequestBody) -> CallRequest<'_> {
    CallRequest { shown, objectors: &[], also_reaches: &|_| false }
}

pub fn used() -> LogEntry {
    LogEntry { from: LogStatus::Approved, ..LogEntry::new(Checkpoint::Hook, "it", LogStatus::Used) }
}

pub fn in_session(shown: &RequestBody, session: &str) -> RequestBody {
    RequestBody { session: Some(session.to_owned()), ..shown.clone() }
}

pub fn answer(machine: &Machine, shown: &RequestBody) -> CallAnswer {
    machine.authority().answer(request(shown), &Offline).unwrap()
}

#[track_caller]
pub fn approval(machine: &Machine, shown: &RequestBody) -> VerifiedApproval {
    match answer(machine, shown) {
        CallAnswer::Approved(approval) => approval,
        other => panic!("not approved: {other:?}"),
    }
}

pub fn permit_through(
    authority: &Authority,
    call: CallRequest<'_>,
    inbox: &dyn RemoteInbox,
) -> Option<Permit<AllowedCall>> {
    let CallAnswer::Approved(approval) = authority.answer(call, inbox).unwrap() else {
        return None;
    };
    authority.permit_call(&approval, call, &used()).unwrap()
}

/// Whether the call may run. That uses its approval.
pub fn runs(machine: &Machine, shown: &RequestBody) -> bool {
    permit_through(&machine.authority(), request(shown), &Offline).is_some()
}

pub fn is_killed(machine: &Machine, shown: &RequestBody) -> bool {
    matches!(answer(machine, shown), CallAnswer::Killed(_))
}

pub fn submission(machine: &Machine, answered: &Answered) -> Submission {
    let shown = answered.shown.clone().into();
    Submission { number: answered.number(), filed: machine.clock.now(), shown }
}

/// The decisions on the item that these requests are about.
pub fn item(machine: &Machine, all: &[&Answered]) -> ItemDecisions {
    let name = ReleaseRequest(&all[0].shown).item().unwrap();
    let submissions = all.iter().map(|it| (submission(machine, it), Some(it.report())));
    machine.authority().item(name, submissions).unwrap()
}

pub fn publish(machine: &Machine, answered: &Answered) -> Option<Permit<ApprovedRelease>> {
    let decisions = item(machine, &[answered]);
    machine.authority().permit_release(decisions.latest(|_| true)?, &used()).unwrap()
}

pub fn with_plans<T>(
    machine: &Machine,
    inbox: &dyn RemoteInbox,
    work: impl FnOnce(&LocalPlans<'_>) -> T,
) -> T {
    let (system, project) = (machine.system(), machine.accepted());
    let (disk, name, root) = (Disk::new(&system), Some(project.name.as_str()), &machine.project);
    work(&LocalPlans::new(&disk, &project.policy, name, root, Caching::On, &Offline, Some(inbox)))
}

/// The patterns that a sandbox would leave open.
pub fn open_paths(machine: &Machine) -> Vec<String> {
    let policy = machine.accepted().policy;
    with_plans(machine, &Offline, |plans| plans.permit_all(&policy).unwrap().patterns.clone())
}

/// What the hook says of a path: what opens it, or else what comes near.
pub fn opening(machine: &Machine, path: &str) -> Result<String, String> {
    let policy = machine.accepted().policy;
    let found = with_plans(machine, &Offline, |it| it.opening(&policy, &machine.project, path));
    found.map_err(|closed| closed.notes.join(" "))
}

/// Asserts that the hook and the sandbox agree that the path is open.
#[track_caller]
pub fn assert_open(machine: &Machine, path: &str) {
    opening(machine, path).unwrap();
    assert!(open_paths(machine).iter().any(|it| it == path));
}

#[track_caller]
pub fn assert_closed(machine: &Machine, path: &str, why: &str) {
    assert!(open_paths(machine).iter().all(|it| it != path), "a sandbox would open it");
    let notes = opening(machine, path).unwrap_err();
    assert!(notes.contains(why), "{notes}");
}

pub fn has_cached_plans(machine: &Machine) -> bool {
    let caches = files_below(&machine.system().state.cache());
    caches.iter().any(|it| it.file_name().unwrap().to_str().unwrap().starts_with("plans-"))
}

/// Asks about an open path until its plan is cached, which takes a folder that has stopped changing.
pub fn await_cached(machine: &Machine, path: &str) {
    let mut answers = (0..10_000).map(|_| opening(machine, path).unwrap());
    assert!(answers.any(|_| has_cached_plans(machine)));
}

/// The Markdown and the signature file of a decision's record.
pub fn record_files(machine: &Machine, answered: &Answered) -> [PathBuf; 2] {
    let written = RecordOrigin::written(&machine.system(), &answered.shown, answered.id());
    let page = written.unwrap().file;
    [page.clone(), page.with_extension("sig.json")]
}

//! Every change to a red zone or an authority file is covered.

use std::cell::{OnceCell, RefCell};

use anyhow::Result;
use vetogate_authority::decisions::{Record, RecordStore, UnsignedPage, Void, on_branch};
use vetogate_authority::plans::{PlanCover, Plans, TierEvidence};
use vetogate_authority::proposal::signed_change;
use vetogate_policy::Zone;
use vetogate_policy::sections::decisions::Tier;

use crate::git::Sides;
use crate::github::GithubRepo;
use crate::project::ProjectUnderTest;
use crate::report::CheckResult;
use crate::review::Reviews;
use crate::tree::TreeChange;

const PLAN: &str = "Have a plan signed (`vetogate plan new`) or an override (`vetogate override`), and commit its record. \
                    A person signs their own edit with `vetogate approve --mine`.";
const REVIEW: &str =
    "Have the finished diff signed (`vetogate submit --gate code`), or a new plan.";
const PROPOSE: &str = "Undo it and file a proposal (`vetogate propose`). A person signs their own edit with `vetogate approve --mine`.";
const ENROL: &str = "The base has no signer, so nothing can cover this. Merge an enrolment first (`vetogate signer add`).";

pub fn check(project: &ProjectUnderTest<'_>) -> Result<Vec<CheckResult>> {
    let ProjectUnderTest { policy, decisions, requirements, candidate, .. } = project;
    let zone_of = |change: &TreeChange<'_>| {
        let is_file = change.before.into_iter().chain(change.after).all(|entry| entry.is_file());
        let inside =
            || policy.guarding_zone(&format!("{}/\u{fffd}", change.path), requirements.now);
        policy
            .guarding_zone(change.path, requirements.now)
            .or_else(|| inside().filter(|_| !is_file))
    };
    let mut findings = Vec::new();
    let mut unplanned: Vec<(TreeChange<'_>, Option<Vec<_>>)> = Vec::new();
    let evidence = CommittedEvidence { project, failure: RefCell::default() };
    let shared_as = policy.decisions().is_outside().then(|| project_name(project));
    let plans = Plans::new(
        &decisions.records,
        requirements,
        policy,
        &candidate.branch,
        shared_as,
        &evidence,
    );
    let fallbacks = Fallbacks { project, plans: &plans, reviews: OnceCell::new() };
    for change in &project.changes {
        let Some(zone) = zone_of(change) else { continue };
        match (zone == Zone::Red).then(|| plans.signed(change.path)).transpose() {
            Ok(Some(cover)) => {
                findings.push(CheckResult::pass(&project.path(change.path), described(&cover)))
            }
            other => unplanned.push((*change, other.err())),
        }
    }

    // Contents are read only for the paths that no plan covers.
    let changes: Vec<_> = unplanned.iter().map(|(change, _)| *change).collect();
    for ((change, sides), (_, misses)) in candidate.repo.both_sides(&changes)?.iter().zip(unplanned)
    {
        let [before, after] = sides.each_ref().map(Option::as_deref);
        let path = project.path(change.path);
        findings.push(
            match (
                signed_change(&decisions.records, requirements, change.path, before, after),
                misses,
            ) {
                (Some(by), _) => CheckResult::pass(&path, by),
                (None, Some(misses)) => fallbacks.red(change, sides, &misses),
                (None, None) => {
                    let what =
                        format!("{} an authority file in a way that nobody signed", change.verb());
                    CheckResult::fail(&path, what, way_out(project, PROPOSE))
                }
            },
        );
    }
    evidence.failure.take().map_or(Ok(findings), Err)
}

fn way_out(project: &ProjectUnderTest<'_>, usual: &'static str) -> &'static str {
    let takes_signer = usual != PLAN || project.policy.decisions().tier == Tier::Signed;
    if takes_signer && project.requirements.trust.signers.is_empty() { ENROL } else { usual }
}

fn described(cover: &PlanCover<'_>) -> String {
    match cover {
        PlanCover::Signed(record, _) => named(record),
        PlanCover::Unsigned(plan, how) => format!("the plan {}: {how}", plan.name),
    }
}

fn project_name(
    ProjectUnderTest { system, policy, candidate, root, .. }: &ProjectUnderTest<'_>,
) -> String {
    RecordStore::of(system, policy, &candidate.repo.top.join(root)).project_name()
}

fn named(record: &Record) -> String {
    let signers = Vec::from_iter(record.signed_by.iter().cloned()).join(", ");
    format!("the {} {}, signed by {signers}", record.kind(), record.name)
}

/// What can cover a change when no signed plan does. Each is looked at once.
struct Fallbacks<'a> {
    project: &'a ProjectUnderTest<'a>,
    plans: &'a Plans<'a>,
    reviews: OnceCell<Reviews<'a>>,
}

impl Fallbacks<'_> {
    /// What is left to cover a red-zone change that no signed plan or override opens.
    fn red(
        &self,
        change: &TreeChange<'_>,
        sides: &Sides,
        misses: &[(&Record, Void)],
    ) -> CheckResult {
        let ProjectUnderTest { decisions, requirements, candidate, .. } = self.project;
        let path = self.project.path(change.path);
        // A commit's date proves nothing, so an expired plan covers no change. A signed diff does.
        let has_expired = misses.iter().any(|(record, why)| {
            matches!(why, Void::Expired(_)) && requirements.verify(record).is_ok()
        });
        if has_expired
            && let Some(record) = self
                .reviews
                .get_or_init(|| Reviews::among(&decisions.records, requirements))
                .of(change, sides)
        {
            return CheckResult::pass(&path, named(record));
        }
        let unsigned = match self.plans.cover(change.path) {
            Ok(cover) => return CheckResult::pass(&path, described(&cover)),
            Err(miss) => miss.unsigned.map(|(plan, why)| format!("the plan {} {why}", plan.name)),
        };
        let why = unsigned
            .or_else(|| misses.first().map(|(record, why)| format!("{} {why}", record.name)));
        let (verb, place) = (change.verb(), on_branch(&candidate.branch));
        let why = why.map(|why| format!(": {why}")).unwrap_or_default();
        let what = format!("{verb} a file in a red zone, and nothing covers that on {place}{why}");
        CheckResult::fail(
            &path,
            what,
            way_out(self.project, if has_expired { REVIEW } else { PLAN }),
        )
    }
}

/// What the history under test, and GitHub, say of an unsigned plan.
struct CommittedEvidence<'a> {
    project: &'a ProjectUnderTest<'a>,
    /// Why one of them could not be asked, which fails the whole check.
    failure: RefCell<Option<anyhow::Error>>,
}

impl CommittedEvidence<'_> {
    fn file_of(&self, plan: &UnsignedPage) -> String {
        format!("{}{}.md", self.project.decisions.folder, plan.name)
    }

    fn noting<T>(&self, asked: Result<T>) -> Result<T, String> {
        asked.map_err(|error| {
            self.failure.replace(Some(error));
            "cannot be checked".to_owned()
        })
    }
}

impl TierEvidence for CommittedEvidence<'_> {
    fn committers(&self, plan: &UnsignedPage) -> Result<Vec<String>, String> {
        let ProjectUnderTest { decisions, candidate, .. } = self.project;
        let head = candidate.head.as_deref().filter(|_| decisions.own.is_none()).unwrap_or("HEAD");
        let log = ["log", "--format=%ae%n%ce", head, "--", &self.file_of(plan)];
        Ok(self
            .noting(decisions.sides(candidate).0.text(&log))?
            .lines()
            .map(str::to_lowercase)
            .collect())
    }

    fn pull_request(&self, plan: &UnsignedPage) -> Result<String, String> {
        let ProjectUnderTest { policy, candidate, .. } = self.project;
        let repo = GithubRepo::of_plans(policy);
        self.noting(
            repo.and_then(|it| it.plan(&self.file_of(plan), &plan.text, &candidate.branch)),
        )?
    }
}

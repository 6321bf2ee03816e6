//! Every change to a red zone or an authority file is covered.

use std::cell::OnceCell;
use std::collections::HashMap;

use anyhow::Result;
use vetogate_authority::decisions::{Draft, Record, RecordStore, Void, on_branch};
use vetogate_gate::opaque::signed_change;
use vetogate_policy::Zone;
use vetogate_policy::sections::decisions::Tier;

use crate::git::Sides;
use crate::github::{self, Forge};
use crate::project::Project;
use crate::report::Finding;
use crate::review::Reviews;
use crate::tree::Change;

const PLAN: &str = "Have a plan signed (`vetogate plan new`) or an override (`vetogate override`), and commit its record. \
                    A person signs their own edit with `vetogate approve --mine`.";
const REVIEW: &str =
    "Have the finished diff signed (`vetogate submit --gate code`), or a new plan.";
const PROPOSE: &str = "Undo it and file a proposal (`vetogate propose`). A person signs their own edit with `vetogate approve --mine`.";
const ENROL: &str = "The base has no signer, so nothing can cover this. Merge an enrolment first (`vetogate signer add`).";

pub fn check(project: &Project<'_>) -> Result<Vec<Finding>> {
    let Project { policy, shelf, requirements, landing, .. } = project;
    let zone_of = |change: &Change<'_>| {
        let is_file = change.before.into_iter().chain(change.after).all(|entry| entry.is_file());
        let inside =
            || policy.guarding_zone(&format!("{}/\u{fffd}", change.path), requirements.now);
        policy
            .guarding_zone(change.path, requirements.now)
            .or_else(|| inside().filter(|_| !is_file))
    };
    let mut findings = Vec::new();
    let mut unplanned: Vec<(Change<'_>, Option<Vec<_>>)> = Vec::new();
    let mut fallbacks = Fallbacks { project, proofs: HashMap::new(), reviews: OnceCell::new() };
    // One plan usually opens many files, and its signature is checked once.
    let mut verified: Vec<&Record> = Vec::new();
    for change in &project.changes {
        let Some(zone) = zone_of(change) else { continue };
        let cover = || match verified.iter().find(|record| record.terms().opens(change.path)) {
            Some(record) => Ok(*record),
            None => {
                let (record, _) =
                    shelf.decisions.cover(requirements, &landing.branch, change.path)?;
                verified.push(record);
                Ok(record)
            }
        };
        match (zone == Zone::Red).then(cover).transpose() {
            Ok(Some(record)) => {
                findings.push(Finding::pass(&project.path(change.path), named(record)))
            }
            other => unplanned.push((*change, other.err())),
        }
    }

    // Contents are read only where nothing opened the path.
    let changes: Vec<_> = unplanned.iter().map(|(change, _)| *change).collect();
    for ((change, sides), (_, misses)) in landing.repo.both_sides(&changes)?.iter().zip(unplanned) {
        let [before, after] = sides.each_ref().map(Option::as_deref);
        let path = project.path(change.path);
        findings.push(
            match (
                signed_change(&shelf.decisions, requirements, change.path, before, after),
                misses,
            ) {
                (Some(by), _) => Finding::pass(&path, by),
                (None, Some(misses)) => fallbacks.red(change, sides, &misses)?,
                (None, None) => {
                    let what =
                        format!("{} an authority file in a way that nobody signed", change.verb());
                    Finding::fail(&path, what, way_out(project, PROPOSE))
                }
            },
        );
    }
    Ok(findings)
}

fn way_out(project: &Project<'_>, usual: &'static str) -> &'static str {
    let takes_signer = usual != PLAN || project.policy.decisions().tier == Tier::Signed;
    if takes_signer && project.requirements.trust.signers.is_empty() { ENROL } else { usual }
}

fn named(record: &Record) -> String {
    let signers = Vec::from_iter(record.signed_by.iter().cloned()).join(", ");
    format!("the {} {}, signed by {signers}", record.kind(), record.name)
}

/// What can cover a change when no signed plan does. Each is looked at once.
struct Fallbacks<'a> {
    project: &'a Project<'a>,
    proofs: HashMap<String, github::Finding>,
    reviews: OnceCell<Reviews<'a>>,
}

impl Fallbacks<'_> {
    /// What is left to cover a red-zone change that no signed plan or override opens.
    fn red(
        &mut self,
        change: &Change<'_>,
        sides: &Sides,
        misses: &[(&Record, Void)],
    ) -> Result<Finding> {
        let Project { policy, shelf, requirements, landing, .. } = self.project;
        let path = self.project.path(change.path);
        // When the change was made cannot be known, but a person can sign for what came of it.
        let has_expired = misses.iter().any(|(record, why)| {
            matches!(why, Void::Expired(_)) && requirements.verify(record).is_ok()
        });
        if has_expired
            && let Some(record) = self
                .reviews
                .get_or_init(|| Reviews::among(&shelf.decisions, requirements))
                .of(change, sides)
        {
            return Ok(Finding::pass(&path, named(record)));
        }
        let mut why = misses.first().map(|(record, why)| format!("{} {why}", record.name));
        if policy.decisions().tier != Tier::Signed {
            let name = policy.decisions().is_outside().then(|| self.project_name());
            for draft in shelf.decisions.sheets_for(
                name.as_deref(),
                &landing.branch,
                change.path,
                requirements,
            ) {
                match self.proof(draft)? {
                    Ok(how) => {
                        return Ok(Finding::pass(&path, format!("the plan {}: {how}", draft.name)));
                    }
                    Err(lack) => why = Some(format!("for the plan {}, {lack}", draft.name)),
                }
            }
        }
        let (verb, place) = (change.verb(), on_branch(&landing.branch));
        let why = why.map(|why| format!(": {why}")).unwrap_or_default();
        let what = format!("{verb} a file in a red zone, and nothing covers that on {place}{why}");
        Ok(Finding::fail(
            &path,
            what,
            way_out(self.project, if has_expired { REVIEW } else { PLAN }),
        ))
    }

    fn project_name(&self) -> String {
        let Project { system, policy, landing, root, .. } = self.project;
        RecordStore::of(system, policy, &landing.repo.top.join(root)).project_name()
    }

    fn proof(&mut self, draft: &Draft) -> Result<github::Finding> {
        if let Some(known) = self.proofs.get(&draft.name) {
            return Ok(known.clone());
        }
        let Project { policy, shelf, landing, .. } = self.project;
        let (settings, file) = (policy.decisions(), format!("{}{}.md", shelf.folder, draft.name));
        let proof = match settings.tier {
            Tier::Github => Forge::of_plans(policy)?.plan(&file, &draft.text, &landing.branch)?,
            Tier::Commit => {
                let head =
                    landing.head.as_deref().filter(|_| shelf.own.is_none()).unwrap_or("HEAD");
                let log = ["log", "--format=%ae%n%ce", head, "--", &file];
                let addresses = shelf.sides(landing).0.text(&log)?.to_lowercase();
                match addresses.lines().find(|address| settings.agent_emails.contains(address)) {
                    Some(agent) => Err(format!("the agent {agent} made a commit")),
                    None => Ok("it is committed".to_owned()),
                }
            }
            Tier::File | Tier::Signed => Ok("it exists".to_owned()),
        };
        self.proofs.insert(draft.name.clone(), proof.clone());
        Ok(proof)
    }
}

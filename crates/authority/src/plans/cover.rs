//! From records and unsigned plans to the paths that they open. It does no I/O of its own.

use std::cell::RefCell;
use std::collections::HashMap;

use vetogate_policy::Policy;
use vetogate_policy::sections::decisions::Tier;

use crate::decisions::{PlanRequirements, Record, Records, UnsignedPage, ValidRecord, Void};

/// What only git or GitHub can tell about an unsigned plan. An error says what the plan lacks, as
/// the rest of a sentence that starts with its name.
pub trait TierEvidence {
    /// The author's and the committer's address of each commit that changed it, in lower case.
    fn committers(&self, plan: &UnsignedPage) -> Result<Vec<String>, String>;
    /// Who approved its pull request, in words.
    fn pull_request(&self, plan: &UnsignedPage) -> Result<String, String>;
}

/// The plans of one project on one branch.
pub struct Plans<'a> {
    records: &'a Records,
    requirements: &'a PlanRequirements,
    policy: &'a Policy,
    branch: &'a str,
    /// This project's name, where its decisions folder is shared with others.
    repository: Option<String>,
    evidence: &'a dyn TierEvidence,
    /// One plan usually opens many files, and is checked once.
    verified: RefCell<Vec<(&'a Record, ValidRecord)>>,
    tiers: RefCell<HashMap<&'a str, Result<String, String>>>,
}

pub enum PlanCover<'a> {
    Signed(&'a Record, Box<ValidRecord>),
    /// A plan without a signature, and how it meets the policy's tier.
    Unsigned(&'a UnsignedPage, String),
}

/// The plans that almost open a path.
#[derive(Default)]
pub struct Miss<'a> {
    /// Each with what it lacks, the nearest first.
    pub records: Vec<(&'a Record, Void)>,
    pub unsigned: Option<(&'a UnsignedPage, String)>,
}

impl<'a> Plans<'a> {
    pub fn new(
        records: &'a Records,
        requirements: &'a PlanRequirements,
        policy: &'a Policy,
        branch: &'a str,
        repository: Option<String>,
        evidence: &'a dyn TierEvidence,
    ) -> Self {
        let (verified, tiers) = Default::default();
        Self { records, requirements, policy, branch, repository, evidence, verified, tiers }
    }

    /// A signed plan or override, or else an unsigned plan where the policy's tier allows one.
    pub fn cover(&self, path: &str) -> Result<PlanCover<'a>, Miss<'a>> {
        let records = match self.signed(path) {
            Ok(cover) => return Ok(cover),
            Err(records) => records,
        };
        let mut miss = Miss { records, unsigned: None };
        for plan in self.unsigned_naming(path) {
            match self.meets_tier(plan) {
                Ok(how) => return Ok(PlanCover::Unsigned(plan, how)),
                Err(lack) => miss.unsigned = Some((plan, lack)),
            }
        }
        Err(miss)
    }

    /// A signed plan or override. Else those that come near.
    pub fn signed(&self, path: &str) -> Result<PlanCover<'a>, Vec<(&'a Record, Void)>> {
        let known = self.verified.borrow().iter().find(|(it, _)| it.terms().opens(path)).cloned();
        let (record, valid) = match known {
            Some(known) => known,
            None => {
                let found = self.records.cover(self.requirements, self.branch, path)?;
                self.verified.borrow_mut().push(found.clone());
                found
            }
        };
        Ok(PlanCover::Signed(record, valid.into()))
    }

    /// Everything that opens any path.
    pub fn all(&self) -> Vec<PlanCover<'a>> {
        let here = self.records.records().iter().filter(|record| {
            record.terms().branch() == Some(self.branch) && !record.terms().paths().is_empty()
        });
        let signed = here.filter_map(|it| {
            Some(PlanCover::Signed(it, self.records.validate(it, self.requirements).ok()?.into()))
        });
        let unsigned = self.unsigned().into_iter();
        signed
            .chain(
                unsigned.filter_map(|it| Some(PlanCover::Unsigned(it, self.meets_tier(it).ok()?))),
            )
            .collect()
    }

    fn unsigned(&self) -> Vec<&'a UnsignedPage> {
        match self.policy.decisions().tier {
            Tier::Signed => Vec::new(),
            _ => self.records.current_sheets(
                self.repository.as_deref(),
                self.branch,
                self.requirements,
            ),
        }
    }

    fn unsigned_naming(&self, path: &str) -> Vec<&'a UnsignedPage> {
        let mut plans = self.unsigned();
        plans.retain(|plan| plan.sheet().is_some_and(|sheet| sheet.terms().opens(path)));
        plans
    }

    /// How an unsigned plan meets the policy's tier, or else what it lacks.
    pub fn meets_tier(&self, plan: &'a UnsignedPage) -> Result<String, String> {
        let mut tiers = self.tiers.borrow_mut();
        tiers.entry(&plan.name).or_insert_with(|| self.check_tier(plan)).clone()
    }

    fn check_tier(&self, plan: &UnsignedPage) -> Result<String, String> {
        let settings = self.policy.decisions();
        match settings.tier {
            Tier::File => Ok("it exists".to_owned()),
            Tier::Commit => {
                let committers = self.evidence.committers(plan)?;
                match committers.iter().find(|it| settings.agent_emails.contains(&it.as_str())) {
                    Some(agent) => Err(format!("was committed by {agent}, which is an agent")),
                    None => Ok("it is committed".to_owned()),
                }
            }
            Tier::Github => (self.evidence.pull_request(plan))
                .map_err(|why| format!("waits for the approval of its pull request: {why}")),
            Tier::Signed => Err("waits for a signature".to_owned()),
        }
    }
}

impl PlanCover<'_> {
    /// The patterns that it opens, each from the project's root.
    pub fn patterns(&self) -> Vec<String> {
        let owned = |paths: Vec<&str>| paths.into_iter().map(str::to_owned).collect();
        match self {
            Self::Signed(record, _) => owned(record.terms().paths()),
            Self::Unsigned(plan, _) => {
                plan.sheet().map(|it| owned(it.terms().paths())).unwrap_or_default()
            }
        }
    }
}

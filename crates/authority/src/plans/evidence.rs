//! What this machine's git, and GitHub, say of the unsigned plans in one worktree.

use vetogate_policy::Policy;
use vetogate_sys::Disk;

use super::{Inquiry, Plans, PullRequests, TierEvidence};
use crate::Caching;
use crate::decisions::{PlanRequirements, RecordStore, Records, UnsignedPage};

pub(super) struct LocalEvidence<'a> {
    pub store: &'a RecordStore<'a>,
    pub policy: &'a Policy,
    pub branch: &'a str,
    pub github: &'a dyn PullRequests,
    pub caching: Caching,
}

impl LocalEvidence<'_> {
    pub fn plans<'a>(
        &'a self,
        records: &'a Records,
        requirements: &'a PlanRequirements,
    ) -> Plans<'a> {
        let repository = self.store.is_outside.then(|| self.store.project_name());
        Plans::new(records, requirements, self.policy, self.branch, repository, self)
    }
}

impl TierEvidence for LocalEvidence<'_> {
    fn committers(&self, plan: &UnsignedPage) -> Result<Vec<String>, String> {
        self.store
            .committers(&plan.name)
            .ok_or_else(|| "waits for a person to commit it".to_owned())
    }

    fn pull_request(&self, plan: &UnsignedPage) -> Result<String, String> {
        let (system, file) = (self.store.system, self.store.page(&plan.name));
        let checkout = Disk::new(system).checkout_of(&file);
        let path =
            checkout.and_then(|it| Some(file.strip_prefix(&it.root).ok()?.to_str()?.to_owned()));
        let inquiry = Inquiry {
            policy: self.policy.clone(),
            path: path.ok_or("it is in no repository")?,
            text: plan.text.clone(),
            branch: self.branch.to_owned(),
        };
        inquiry.ask(system, self.github, self.caching)?;
        Ok("its pull request is approved".to_owned())
    }
}

//! Warnings for a person whose policy takes approved pull requests as proof.

use std::path::Path;

use anyhow::Result;
use vetogate_authority::project_at;
use vetogate_policy::sections::decisions::Tier;
use vetogate_sys::System;

use super::Forge;
use super::api::Account;

pub struct Doubt {
    pub what: String,
    /// No approval can count from this machine.
    pub is_fatal: bool,
}

pub fn notice(system: &System, root: &Path) -> Option<String> {
    doubt(system, root).map(|doubt| doubt.what)
}

/// Why approvals cannot work from this machine as the policy intends, if that is so.
pub fn doubt(system: &System, root: &Path) -> Option<Doubt> {
    let policy = &project_at(system, root).ok()??.policy;
    let forge = match policy.decisions().tier {
        Tier::Github => Forge::of_plans(policy),
        _ if policy.reviews_code_on_github() => Forge::of_code(policy),
        _ => return None,
    };
    let shared = forge.and_then(|forge| forge.shared_account());
    shared.unwrap_or_else(|error| {
        Some(Doubt { what: format!("Pull requests cannot be checked: {error:#}."), is_fatal: true })
    })
}

impl Forge {
    /// An agent on this machine opens its pull requests with the same token that we ask with.
    fn shared_account(&self) -> Result<Option<Doubt>> {
        let Some(Account { login, .. }) = self.client.get("user", &[])? else { return Ok(None) };
        if !self.may_review(&login)? {
            return Ok(None);
        }
        let others = match self.settings.reviewers.len() {
            0 => {
                let query = [("permission", "push")];
                let writers: Vec<Account> =
                    self.client.list(&self.path("collaborators"), &query)?;
                writers.iter().filter(|writer| writer.login != login).count()
            }
            listed => listed - 1,
        };
        let is_fatal = others < self.approvals;
        let consequence = match is_fatal {
            true => "Too few other accounts may review, so approval is impossible",
            false => "Another reviewer has to approve them",
        };
        let what = format!(
            "Agents here use the GitHub account {login}, which is also a reviewer, and nobody can \
             approve their own pull requests. {consequence}. Give agents an account of their own \
             and leave it out of `github.reviewers`, or use the tier `signed`."
        );
        Ok(Some(Doubt { what, is_fatal }))
    }
}

//! Warnings for a person whose policy takes approved pull requests as proof.

use std::path::Path;

use anyhow::Result;
use vetogate_authority::project_at;
use vetogate_policy::sections::decisions::Tier;
use vetogate_sys::System;

use super::GithubRepo;
use super::api::Account;

pub struct SetupProblem {
    pub what: String,
    /// No approval can count from this machine.
    pub is_fatal: bool,
}

pub fn notice(system: &System, root: &Path) -> Option<String> {
    problem(system, root).map(|problem| problem.what)
}

/// Why approvals cannot work from this machine as the policy intends, if that is so.
pub fn problem(system: &System, root: &Path) -> Option<SetupProblem> {
    let policy = &project_at(system, root).ok()??.policy;
    let repo = match policy.decisions().tier {
        Tier::Github => GithubRepo::of_plans(policy),
        _ if policy.reviews_code_on_github() => GithubRepo::of_code(policy),
        _ => return None,
    };
    let shared = repo.and_then(|repo| repo.shared_account());
    shared.unwrap_or_else(|error| {
        Some(SetupProblem {
            what: format!("Pull requests cannot be checked: {error:#}."),
            is_fatal: true,
        })
    })
}

impl GithubRepo {
    /// An agent on this machine opens its pull requests with the same token that we ask with.
    fn shared_account(&self) -> Result<Option<SetupProblem>> {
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
        Ok(Some(SetupProblem { what, is_fatal }))
    }
}

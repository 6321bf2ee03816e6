//! Approved pull requests as proof: of a plan, and of a finished change.

mod api;
mod client;
mod reviews;
pub mod setup;

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use vetogate_authority::plans::{Inquiry, PullRequestState, PullRequests};
use vetogate_policy::Policy;
use vetogate_policy::sections::github::Section;
use vetogate_text::plain;

use crate::tree::TreeEntry;
use api::{Commit, PullRequest};
pub use client::RateLimited;
use client::RestClient;

/// Who approved, or why it is not approved. A failure to ask GitHub is a separate error.
pub type ReviewOutcome = Result<String, String>;

/// One repository on GitHub, with the policy's settings for it.
pub struct GithubRepo {
    client: RestClient,
    repository: String,
    settings: Section,
    approvals: usize,
}

impl GithubRepo {
    /// The project's own repository.
    pub fn of_code(policy: &Policy) -> Result<Self> {
        let named = policy.github().repository;
        Self::new(policy, named.context("the policy names no `repository` under `[github]`")?)
    }

    /// The repository that holds the plans.
    pub fn of_plans(policy: &Policy) -> Result<Self> {
        policy.github().decisions.map_or_else(|| Self::of_code(policy), |it| Self::new(policy, it))
    }

    fn new(policy: &Policy, repository: String) -> Result<Self> {
        let (settings, approvals) =
            (policy.github(), policy.zone_quorum().signatures.max(1).into());
        Ok(Self { client: RestClient::new(settings.api())?, repository, settings, approvals })
    }

    fn path(&self, rest: &str) -> String {
        format!("repos/{}/{rest}", self.repository)
    }

    fn pulls_from(&self, branch: &str) -> Result<Vec<PullRequest>> {
        let owner = self.repository.split('/').next().unwrap_or_default();
        let head = format!("{owner}:{branch}");
        self.client.list(&self.path("pulls"), &[("state", "all"), ("head", &head)])
    }

    /// Whether a pull request that brings the plan at `path`, with this text, is approved. It is
    /// looked for among those of `branch`, and where the plan was merged into the default branch.
    pub fn plan(&self, path: &str, text: &str, branch: &str) -> Result<ReviewOutcome> {
        let mut pulls = self.pulls_from(branch)?;
        let query = [("path", path), ("per_page", "1")];
        let last: Option<Vec<Commit>> = self.client.get(&self.path("commits"), &query)?;
        for Commit { sha } in last.into_iter().flatten() {
            pulls.extend(self.client.list(&self.path(&format!("commits/{sha}/pulls")), &[])?);
        }
        let (contents, text) = (self.path(&format!("contents/{path}")), plain(text.to_owned()));
        self.approval(pulls, &[path], |commit| {
            let theirs = self.client.raw(&contents, &[("ref", commit)])?;
            Ok(theirs.and_then(|it| String::from_utf8(it).ok()).is_some_and(|it| plain(it) == text))
        })
    }

    /// Whether a pull request that leaves `files` as given, or removed, is approved.
    pub fn code(
        &self,
        files: &[(String, Option<&TreeEntry>)],
        number: Option<u64>,
        branch: &str,
    ) -> Result<ReviewOutcome> {
        let pulls = match number {
            Some(number) => {
                Vec::from_iter(self.client.get(&self.path(&format!("pulls/{number}")), &[])?)
            }
            None => self.pulls_from(branch)?,
        };
        let paths: Vec<_> = files.iter().map(|(path, _)| path.as_str()).collect();
        self.approval(pulls, &paths, |commit| {
            let theirs = self.tree(commit)?;
            Ok(theirs.is_some_and(|it| files.iter().all(|(path, entry)| it.get(path) == *entry)))
        })
    }

    fn tree(&self, commit: &str) -> Result<Option<HashMap<String, TreeEntry>>> {
        #[derive(Deserialize)]
        struct Listing {
            tree: Vec<Item>,
            truncated: bool,
        }
        #[derive(Deserialize)]
        struct Item {
            path: String,
            mode: String,
            sha: String,
        }
        let path = self.path(&format!("git/trees/{commit}"));
        let listing: Option<Listing> = self.client.get(&path, &[("recursive", "1")])?;
        let Some(Listing { tree, truncated }) = listing else { return Ok(None) };
        ensure!(!truncated, "GitHub does not list a tree this large, so sign the diff instead");
        Ok(Some(
            tree.into_iter().map(|it| (it.path, TreeEntry { mode: it.mode, id: it.sha })).collect(),
        ))
    }
}

/// Answers the hook's question about a plan.
pub struct GitHub;

impl PullRequests for GitHub {
    fn state(&self, Inquiry { policy, path, text, branch }: &Inquiry) -> PullRequestState {
        match GithubRepo::of_plans(policy).and_then(|repo| repo.plan(path, text, branch)) {
            Ok(Ok(_)) => PullRequestState::Approved,
            Ok(Err(why)) => PullRequestState::Lacking(why),
            Err(error) => match error.downcast_ref() {
                Some(&RateLimited(until)) => {
                    PullRequestState::RateLimited { why: error.to_string(), until }
                }
                None => PullRequestState::Lacking(format!("GitHub could not be asked: {error:#}")),
            },
        }
    }
}

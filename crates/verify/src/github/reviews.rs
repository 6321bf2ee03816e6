//! Whether a pull request is approved, by people who may approve it.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::Deserialize;

use super::api::{ChangedFile, PullRequest, PullReview};
use super::{GithubRepo, ReviewOutcome};

impl GithubRepo {
    /// The first approval among `pulls` of a change to all of `paths`. `holds` says whether a commit
    /// has those files as they are here, so an approval outlasts later commits that leave them be.
    pub(super) fn approval(
        &self,
        mut pulls: Vec<PullRequest>,
        paths: &[&str],
        holds: impl Fn(&str) -> Result<bool>,
    ) -> Result<ReviewOutcome> {
        pulls.sort_by_key(|pull| std::cmp::Reverse(pull.number));
        pulls.dedup_by_key(|pull| pull.number);
        let mut nearest = None;
        for pull in &pulls {
            if !self.changes_all(pull, paths)? {
                continue;
            }
            match self.judge(pull, &holds)? {
                Ok(who) => {
                    return Ok(Ok(format!("pull request #{} is approved by {who}", pull.number)));
                }
                Err(why) => nearest.get_or_insert(format!("pull request #{} {why}", pull.number)),
            };
        }
        Ok(Err(
            nearest.unwrap_or_else(|| format!("no pull request in {} holds it", self.repository))
        ))
    }

    /// The reviewer saw only the files that the pull request changes.
    fn changes_all(&self, pull: &PullRequest, paths: &[&str]) -> Result<bool> {
        let files: Vec<ChangedFile> =
            self.client.list(&self.path(&format!("pulls/{}/files", pull.number)), &[])?;
        let names = files.iter().flat_map(|it| it.previous_filename.iter().chain([&it.filename]));
        let names: HashSet<_> = names.map(String::as_str).collect();
        Ok(paths.iter().all(|path| names.contains(path)))
    }

    fn judge(
        &self,
        pull: &PullRequest,
        holds: &impl Fn(&str) -> Result<bool>,
    ) -> Result<ReviewOutcome> {
        if pull.state == "closed" && pull.merged_at.is_none() {
            return Ok(Err("was closed without being merged".to_owned()));
        }
        if !holds(&pull.head.sha)? {
            return Ok(Err("holds another version of it".to_owned()));
        }
        let (mut approvers, mut notes) = (Vec::new(), Vec::new());
        for (login, review) in self.latest_reviews(pull)? {
            if !self.may_review(&login)? {
                notes.push(format!("{login} may not review"));
                continue;
            }
            match (review.state.as_str(), review.commit_id) {
                ("CHANGES_REQUESTED", _) => {
                    return Ok(Err(format!("has changes requested by {login}")));
                }
                ("APPROVED", Some(commit)) if commit == pull.head.sha || holds(&commit)? => {
                    approvers.push(login);
                }
                ("APPROVED", _) => notes.push(format!("{login} approved an earlier version")),
                _ => notes.push(format!("the review by {login} was dismissed")),
            }
        }
        if approvers.len() >= self.approvals {
            return Ok(Ok(approvers.join(", ")));
        }
        let author = pull.user.as_ref().map(|user| user.login.to_lowercase());
        if author.is_some_and(|author| self.settings.reviewers == [author]) {
            notes.push("its author is the only reviewer, and cannot approve it".to_owned());
        }
        let count = format!("has {} of {} approvals", approvers.len(), self.approvals);
        Ok(Err([count].into_iter().chain(notes).collect::<Vec<_>>().join("; ")))
    }

    /// Reviews come oldest first. A comment, or one not yet sent, leaves the verdict as it was.
    fn latest_reviews(&self, pull: &PullRequest) -> Result<BTreeMap<String, PullReview>> {
        let reviews: Vec<PullReview> =
            self.client.list(&self.path(&format!("pulls/{}/reviews", pull.number)), &[])?;
        let author = pull.user.as_ref().map(|user| &user.login);
        let by_person = |review: PullReview| {
            let user = review.user.as_ref().filter(|it| it.kind == "User")?;
            let is_verdict = !matches!(review.state.as_str(), "COMMENTED" | "PENDING");
            (is_verdict && Some(&user.login) != author).then_some((user.login.clone(), review))
        };
        let mut latest = BTreeMap::new();
        latest.extend(reviews.into_iter().filter_map(by_person));
        Ok(latest)
    }

    /// Anyone who can read a repository can leave a review.
    pub(super) fn may_review(&self, login: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Access {
            /// The role `maintain` is given as `write`, and `triage` as `read`.
            permission: String,
        }
        if !self.settings.lists(login) {
            return Ok(false);
        }
        let path = self.path(&format!("collaborators/{login}/permission"));
        let access: Option<Access> = self.client.get(&path, &[])?;
        Ok(access.is_some_and(|it| matches!(it.permission.as_str(), "admin" | "write")))
    }
}

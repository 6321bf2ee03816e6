//! The tools of code forges, sorted by harm.

use super::McpTool;
use crate::{Destination, Operation, OperationKind, RepositoryName};

impl McpTool<'_> {
    /// What a tool that changes something on a forge does, and to which repository.
    pub(super) fn forge_operation(&self, says: String) -> Operation {
        let is_github = self.is_from("github");
        let named = self.text("owner").zip(self.text("repo")).filter(|_| is_github);
        let destination = named.map_or(Destination::Untold, |(owner, name)| {
            Destination::named(RepositoryName::new("github.com", &format!("{owner}/{name}")), None)
        });
        Operation { destination, ..Operation::new(self.forge_kind(), says) }
    }

    pub(super) fn requests_review(&self) -> bool {
        self.name_words.first().is_some_and(|it| it == "request") && self.is_named("review*")
    }

    fn forge_kind(&self) -> OperationKind {
        let is_on_request = self.is_named("pull merge") && self.is_named("request");
        let merges = self.name_words.first().is_some_and(|it| it == "merge" || it == "accept");
        let approves = self.text("event").is_some_and(|it| it.eq_ignore_ascii_case("approve"));
        if self.requests_review() {
            OperationKind::EditPullRequest
        } else if self.is_named("delete remove transfer")
            || !(is_on_request || self.is_named("issue comment"))
        {
            OperationKind::ForgeAdmin
        } else if merges || approves || self.is_named("approve auto") {
            OperationKind::Merge
        } else if self.is_named("comment reply note") && self.is_named("add create reply") {
            OperationKind::Comment
        } else if self.name_words == ["create", "pull", "request"] {
            OperationKind::OpenPullRequest
        } else if is_on_request
            && self.name_words.len() == 3
            && self.is_named("update edit")
            && self.argument("state state_event base target_branch").is_none()
        {
            OperationKind::EditPullRequest
        } else {
            OperationKind::Forge
        }
    }
}

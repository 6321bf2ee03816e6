//! Branch commands, and the commits that they would leave unreachable.

use super::command::GitCommand;
use crate::git_plan::tree::{PlannedHead, PlannedRepository};
use crate::stream::Stream;
use crate::{EffectKind, GitQuestion, Operation, OperationKind, word};

impl GitCommand<'_, '_> {
    pub(super) fn branch(&mut self) {
        let (operands, is_forced) = (self.operands(), self.args.has("--force -D -M -C"));
        if operands.is_empty() || self.args.has("--remotes --list --contains --merged --no-merged")
        {
            return;
        }
        let repository = if is_forced { self.repository_at_risk() } else { self.repository() };
        let Some(repository) = repository else { return };
        if self.args.has("--delete -D") {
            for branch in operands.into_iter().filter(|_| is_forced) {
                self.move_branch(&repository, branch, None);
            }
            return;
        }
        let renames = self.args.has("--move -M");
        let (branch, start) = match *operands.as_slice() {
            [old, new] if renames || self.args.has("--copy -C") => (new, Some(old)),
            [branch, start] => (branch, Some(start)),
            [branch, ..] => (branch, None),
            [] => return,
        };
        if is_forced {
            self.move_branch(&repository, branch, start.or(Some("HEAD")));
        }
        if !renames {
            self.hold(&repository, start);
        } else if start.is_none() || start == self.likely_branch(&repository).as_deref() {
            let head = PlannedHead { branch: Some(branch.to_owned()), is_new: false };
            self.tree_mut(&repository).head = Some(head);
        }
    }

    pub(super) fn tag(&mut self) {
        let operands = self.operands();
        if !operands.is_empty()
            && !self.args.has("--delete --list --verify --contains --points-at -n")
            && let Some(repository) = self.repository()
        {
            self.hold(&repository, operands.get(1).copied());
        }
    }

    pub(super) fn merge(&mut self) {
        let Some(repository) = self.repository() else { return };
        self.operands().into_iter().for_each(|branch| self.hold(&repository, Some(branch)));
    }

    /// A rebase that is given a branch switches to it first.
    pub(super) fn rebase(&mut self) {
        if let Some(branch) = self.args.operands().nth(1)
            && let Some(repository) = self.repository()
        {
            self.tree_mut(&repository).head =
                Some(PlannedHead { branch: Some(branch.to_owned()), is_new: false });
        }
    }

    pub(super) fn update_ref(&mut self) {
        let operands = self.operands();
        let name = operands.first().copied().unwrap_or_default();
        let is_any = self.args.has("--stdin") || name.starts_with(word::is_hole);
        if !(is_any || name.starts_with("refs/heads/") || matches!(name, "HEAD" | "refs/stash")) {
            return;
        }
        let Some(repository) = self.repository_at_risk() else { return };
        let branch = match name {
            "refs/stash" => return self.drop_stashes(&repository, None),
            "HEAD" => self.likely_branch(&repository),
            _ if is_any => Some(word::unknown()),
            _ => name.strip_prefix("refs/heads/").map(str::to_owned),
        };
        let revision = operands.get(1).copied().filter(|_| !self.args.has("-d"));
        branch.iter().for_each(|branch| self.move_branch(&repository, branch, revision));
    }

    /// Points a branch at another revision, or deletes it.
    pub(super) fn move_branch(
        &mut self,
        repository: &PlannedRepository,
        name: &str,
        to: Option<&str>,
    ) {
        if repository.history.is_none() {
            return;
        }
        let head = self.tree(repository).and_then(|tree| tree.head.as_ref()?.branch.clone());
        let kept =
            to.filter(|it| word::is_known(it)).map(|it| match (it.strip_prefix("HEAD"), head) {
                (Some(rest), Some(head)) => head + rest,
                _ => it.to_owned(),
            });
        let mut branches = vec![name.to_owned()];
        if !word::is_known(name) || name.starts_with("@{") {
            let pattern =
                if word::is_known(name) { "*" } else { &name.replace(word::is_hole, "*") };
            branches = self.ask(repository, GitQuestion::Branches).unwrap_or(branches);
            // Git refuses to delete the branch that is checked out.
            let current = self.likely_branch(repository);
            branches.retain(|it| word::fits(pattern, it) && Some(it) != current.as_ref());
        }
        for branch in branches.iter().filter(|&branch| Some(branch) != kept.as_ref()) {
            if let Some(says) = self.lost_commits(repository, branch, kept.as_deref()) {
                let operation = Operation {
                    target: Some(branch.clone()),
                    ..Operation::new(OperationKind::DropCommits, says)
                };
                self.analysis.emit(EffectKind::from(operation));
            }
            if to.is_none() {
                self.tree_mut(repository).deleted.push(branch.clone());
            }
        }
    }

    fn lost_commits(
        &mut self,
        repository: &PlannedRepository,
        branch: &str,
        kept: Option<&str>,
    ) -> Option<String> {
        match self.tree(repository).and_then(|tree| tree.has_own_commits.get(branch)) {
            Some(true) => {
                return Some(format!("drops the commit that it has just made on {branch}"));
            }
            Some(false) => return None,
            None => {}
        }
        let gone = &self.tree(repository).map(|tree| tree.deleted.clone()).unwrap_or_default();
        let question = GitQuestion::CommitsOnlyOn { branch, kept, gone };
        Some(match self.ask(repository, question).as_deref() {
            None => format!("may drop commits of {branch}, and git cannot say which"),
            Some([]) => return None,
            Some([only]) => {
                format!("drops a commit that only {branch} holds: {}", word::label(only))
            }
            Some(all @ [last, ..]) => format!(
                "drops {} commits that only {branch} holds, the last being: {}",
                all.len(),
                word::label(last)
            ),
        })
    }

    /// Records that another ref now points at the commits of a branch, or of the current one.
    pub(super) fn hold(&mut self, repository: &PlannedRepository, branch: Option<&str>) {
        let named = branch.filter(|it| *it != "HEAD").map(str::to_owned);
        if let Some(branch) = named.or_else(|| self.likely_branch(repository)) {
            self.tree_mut(repository).has_own_commits.insert(branch, false);
        }
    }

    /// The current branch, if every switch so far has worked.
    pub(super) fn likely_branch(&self, repository: &PlannedRepository) -> Option<String> {
        match self.tree(repository).and_then(|tree| tree.head.as_ref()) {
            Some(head) => head.branch.clone(),
            None => repository.branch.clone(),
        }
    }

    /// The current branch, unless a switch that may have failed leaves a doubt.
    pub(super) fn certain_branch(&mut self, repository: &PlannedRepository) -> Option<String> {
        let switches = |effect: &crate::Effect| {
            matches!(&effect.kind, EffectKind::Run(run)
                if run.operands.first().is_some_and(|program| program != "git")
                    && run.operands.iter().any(|it| matches!(&**it, "checkout" | "co" | "switch")))
        };
        if self.analysis.effects.iter().any(switches) {
            return None;
        }
        match self.tree(repository).and_then(|tree| tree.head.clone()) {
            None => repository.branch.clone(),
            Some(PlannedHead { branch, is_new }) => branch.filter(|branch| {
                is_new
                    && self
                        .ask(repository, GitQuestion::Branches)
                        .is_some_and(|it| !it.contains(branch))
            }),
        }
    }

    pub(super) fn branch_name(&mut self) -> Stream {
        let branch = self.repository().and_then(|repository| self.certain_branch(&repository));
        Stream::line(&word::without_forged_holes(&branch.unwrap_or_else(word::unknown)))
    }
}

//! The commits that nothing would hold once a ref or a detached `HEAD` has moved.

use std::collections::HashSet;

use super::command::GitCommand;
use crate::git_plan::tree::PlannedRepository;
use crate::{Dismiss, EffectKind, GitQuestion, Operation, OperationKind, word};

const DETACHED: &str = "the detached HEAD";

impl GitCommand<'_, '_> {
    /// Points a branch at another revision, or deletes it.
    pub(super) fn move_branch(
        &mut self,
        repository: &PlannedRepository,
        name: &str,
        to: Option<&str>,
    ) {
        let mut branches = vec![name.to_owned()];
        if !word::is_known(name) || name.starts_with("@{") {
            let pattern =
                if word::is_known(name) { "*" } else { &name.replace(word::is_hole, "*") };
            branches = self.ask(repository, GitQuestion::Branches).unwrap_or(branches);
            // Git refuses to delete the branch that is checked out.
            let current = self.likely_branch(repository);
            branches.retain(|it| word::fits(pattern, it) && Some(it) != current.as_ref());
        }
        let kept = self.kept_by(repository, to);
        for branch in branches.iter().filter(|&branch| Some(branch) != kept.as_ref()) {
            self.move_ref(repository, &format!("refs/heads/{branch}"), to);
        }
    }

    /// The same for any ref, by its full name.
    pub(super) fn move_ref(
        &mut self,
        repository: &PlannedRepository,
        name: &str,
        to: Option<&str>,
    ) {
        if repository.history.is_none() {
            return;
        }
        let reference = &name.replace(word::is_hole, "*");
        let short = ["refs/heads/", "refs/tags/"].iter().find_map(|it| reference.strip_prefix(it));
        let short = short.unwrap_or(reference);
        let is_tag = reference.starts_with("refs/tags/");
        let holder = match (is_tag, short.contains('*')) {
            (true, true) => "a tag",
            (true, false) => &format!("the tag {short}"),
            (false, true) => "a ref",
            (false, false) => short,
        };
        let says = match self.tree(repository).and_then(|tree| tree.has_own_commits.get(short)) {
            Some(true) => Some(format!("drops the commit that it has just made on {holder}")),
            Some(false) => None,
            None => {
                let gone = &self.tree(repository).map(|it| it.deleted.clone()).unwrap_or_default();
                let kept = self.kept_by(repository, to);
                let question =
                    GitQuestion::CommitsOnlyOn { reference, kept: kept.as_deref(), gone };
                match self.ask(repository, question) {
                    Some(commits) => dropping(holder, &commits)
                        .filter(|_| to.is_some() || !self.is_squashed(repository, reference)),
                    None => Some(format!("may drop commits of {holder}, and git cannot say which")),
                }
            }
        };
        if let Some(says) = says {
            let target = Some(short.to_owned());
            let operation =
                Operation { target, ..Operation::new(OperationKind::DropCommits, says) };
            self.analysis.emit(EffectKind::from(operation));
        }
        if to.is_none() {
            self.tree_mut(repository).deleted.push(reference.clone());
        }
    }

    /// Whether the current branch has each file that another branch changed, just as that one does.
    fn is_squashed(&self, repository: &PlannedRepository, reference: &str) -> bool {
        let is_branch = reference.starts_with("refs/heads/") && !reference.contains('*');
        let current = self.likely_branch(repository).filter(|_| is_branch);
        let Some((root, current)) = repository.history.as_ref().zip(current) else { return false };
        let differing = |dots: &str| {
            let range = format!("refs/heads/{current}{dots}{reference}");
            let files = self.analysis.facts.git(root, GitQuestion::Differing(&range));
            files.or_dismiss("the commits then count as lost")?.map(HashSet::<_>::from_iter)
        };
        let changed = differing("...").filter(|files| !files.is_empty());
        changed.is_some_and(|changed| differing("..").is_some_and(|it| it.is_disjoint(&changed)))
    }

    /// Moves `HEAD` to a revision or to nothing, which matters only if it is detached.
    pub(super) fn leave_head(&mut self, repository: &PlannedRepository, to: Option<&str>) {
        let (made, head) = self.tree(repository).map_or((false, None), |tree| {
            (tree.made.is_some(), tree.head.as_ref().map(|head| head.is_detached))
        });
        if made || !head.unwrap_or(repository.branch.is_none()) {
            return;
        }
        let known = &mut self.tree_mut(repository).has_own_commits;
        match known.insert("HEAD".to_owned(), false) {
            Some(true) => {
                let says = format!("drops the commit that it has just made on {DETACHED}");
                self.analysis.operation(OperationKind::DropCommits, says);
            }
            None if repository.branch.is_none() => {
                let held = known.keys().filter(|it| *it != "HEAD").map(String::as_str);
                let kept = held.chain(to).filter(|it| word::is_known(it)).map(str::to_owned);
                let question = GitQuestion::LeftBehind { kept: &Vec::from_iter(kept) };
                let commits = self.ask(repository, question).unwrap_or_default();
                self.drop_commits(DETACHED, &commits);
            }
            _ => {}
        }
    }

    pub(super) fn drop_commits(&mut self, holder: &str, subjects: &[String]) {
        if let Some(says) = dropping(holder, subjects) {
            self.analysis.operation(OperationKind::DropCommits, says);
        }
    }

    /// Records that another ref now points at the commits of a revision, or of `HEAD`.
    pub(super) fn hold(&mut self, repository: &PlannedRepository, revision: Option<&str>) {
        let named = revision.filter(|it| *it != "HEAD").map(str::to_owned);
        let name = named.unwrap_or_else(|| self.head_name(repository));
        self.tree_mut(repository).has_own_commits.insert(name, false);
    }

    /// The current branch, or else `HEAD`.
    pub(super) fn head_name(&self, repository: &PlannedRepository) -> String {
        self.likely_branch(repository).unwrap_or_else(|| "HEAD".to_owned())
    }

    /// The revision that a ref moves to, as it is named before the call switches branches.
    fn kept_by(&self, repository: &PlannedRepository, to: Option<&str>) -> Option<String> {
        let head = self.tree(repository).and_then(|tree| tree.head.as_ref()?.branch.clone());
        to.filter(|it| word::is_known(it)).map(|it| match (it.strip_prefix("HEAD"), head) {
            (Some(rest), Some(head)) => head + rest,
            _ => it.to_owned(),
        })
    }
}

fn dropping(holder: &str, subjects: &[String]) -> Option<String> {
    let last = word::label(subjects.first()?);
    Some(match subjects.len() {
        1 => format!("drops a commit that only {holder} holds: {last}"),
        count => format!("drops {count} commits that only {holder} holds, the last being: {last}"),
    })
}

//! The commits that a push sends, and those that it overwrites.

use vetogate_effects::{
    EffectKind, GitQuestion, MachineFacts, Operation, OperationKind, Push, Unknown, word,
};
use vetogate_policy::Finding;
use vetogate_sign::Section;
use vetogate_text::{counted, mask};

use super::Evidence;
use super::abridge::abridged;

type Commits = Result<Vec<String>, Unknown>;

impl Evidence<'_> {
    fn all_pushes(&self) -> impl Iterator<Item = (&Operation, &Push)> {
        self.evaluation.effects.iter().filter_map(|effect| match &effect.kind {
            EffectKind::Operation(operation) => Some((&**operation, operation.push.as_deref()?)),
            _ => None,
        })
    }

    fn pushes_of<'e>(
        &'e self,
        finding: &'e Finding,
    ) -> impl Iterator<Item = (&'e Operation, &'e Push)> {
        self.all_pushes().filter(|(operation, _)| operation.aim() == finding.target)
    }

    pub(super) fn push_targets(&self, finding: &Finding) -> Vec<String> {
        self.pushes_of(finding).map(|(_, push)| place(push)).collect()
    }

    /// Whether the call pushes every branch, and `target` may be one of them at that address.
    pub(super) fn pushes_among_all(&self, target: &str) -> bool {
        let mut of_all = self.all_pushes().filter(|(_, push)| push.source == "--branches");
        of_all.any(|(operation, push)| {
            let at_address = place(&Push { what: String::new(), ..push.clone() });
            let branch = target.strip_suffix(&at_address).filter(|_| operation.branch.is_none());
            branch.is_some_and(|branch| {
                !self
                    .ask(push, GitQuestion::Commit(&format!("refs/heads/{branch}")))
                    .is_ok_and(|tip| tip.is_empty())
            })
        })
    }

    /// "pushes 3 commits to main on origin", where that is all that the finding is about.
    pub(super) fn push_in_words(&self, finding: &Finding) -> Option<String> {
        let pushes: Vec<_> = self.pushes_of(finding).collect();
        let [(operation, push)] = *pushes.as_slice() else { return None };
        if push.source.starts_with("--") {
            return None;
        }
        let commits = |count| counted(count, "commit");
        let commits_first = self.evaluation.effects.iter().any(|effect| {
            matches!(&effect.kind, EffectKind::Run(run) if run.operands.starts_with(&["git", "commit"].map(String::from)))
        });
        if operation.kind == OperationKind::ForcePush {
            let lost = self.overwritten(operation, push).ok()?.len();
            return (lost > 0)
                .then(|| format!("{}, which loses {}", operation.says, commits(lost)));
        }
        let (count, branch) = (self.sent(operation, push).ok()?.len(), operation.branch.as_ref()?);
        let remote = mask(&push.remote);
        match (commits_first, count) {
            (true, 0) => Some(format!("commits, and pushes that to {branch} on {remote}")),
            (true, _) => Some(format!(
                "commits, and pushes that and {} to {branch} on {remote}",
                commits(count)
            )),
            (false, 0) => None,
            (false, _) => Some(format!("pushes {} to {branch} on {remote}", commits(count))),
        }
    }

    pub(super) fn pushes(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        for (operation, push) in self.all_pushes() {
            let place = place(push);
            // An unknown is shown and bound as such, so that no yes is taken for "no commits".
            let or_why =
                |lines: Commits| lines.unwrap_or_else(|it| vec![format!("Not known: {it}")]);
            sections.push(section(
                format!("Commits for {place}"),
                or_why(self.sent_or_tip(operation, push)),
            ));
            let lost = or_why(self.overwritten(operation, push));
            if !lost.is_empty() {
                sections.push(section(format!("Commits that {place} loses"), lost));
            }
        }
        sections
    }

    fn ask(&self, push: &Push, question: GitQuestion<'_>) -> Commits {
        let Some(root) = &push.repository else { return Ok(Vec::new()) };
        Ok(self.facts.git(root, question)?.unwrap_or_default())
    }

    /// A branch or tag that the call has yet to make starts at `HEAD`.
    fn source<'p>(&self, push: &'p Push) -> Result<&'p str, Unknown> {
        let is_one = !push.source.is_empty() && !push.source.starts_with("--");
        let is_unborn = is_one && self.ask(push, GitQuestion::Commit(&push.source))?.is_empty();
        Ok(if is_unborn { "HEAD" } else { &push.source })
    }

    /// What this repository last saw of the remote branch.
    fn last_seen(&self, operation: &Operation, push: &Push) -> Result<Option<String>, Unknown> {
        let Some(branch) = &operation.branch else { return Ok(None) };
        let tracking = format!("refs/remotes/{}/{branch}", push.remote);
        Ok(self.ask(push, GitQuestion::Commit(&tracking))?.pop())
    }

    fn sent(&self, operation: &Operation, push: &Push) -> Commits {
        let known = self
            .last_seen(operation, push)?
            .unwrap_or_else(|| format!("--remotes={}", push.remote));
        self.ask(push, GitQuestion::Commits { of: self.source(push)?, without: &known })
    }

    /// What is known of the remote may be stale, so without commits the tip is bound.
    fn sent_or_tip(&self, operation: &Operation, push: &Push) -> Commits {
        let sent = self.sent(operation, push)?;
        if !sent.is_empty() {
            return Ok(sent);
        }
        let tip = self.ask(push, GitQuestion::Commit(self.source(push)?))?;
        Ok(tip.iter().map(|id| format!("None that it is known to lack; the tip is {id}")).collect())
    }

    fn overwritten(&self, operation: &Operation, push: &Push) -> Commits {
        let seen = if operation.kind == OperationKind::ForcePush {
            self.last_seen(operation, push)?
        } else {
            None
        };
        let Some(seen) = seen else { return Ok(Vec::new()) };
        self.ask(push, GitQuestion::Commits { of: &seen, without: self.source(push)? })
    }
}

fn section(title: String, commits: Vec<String>) -> Section {
    Section { title, text: abridged(commits) }
}

/// The branch with the remote's address, since `origin` is another place in each repository.
fn place(push: &Push) -> String {
    word::display(&format!("{} at {}", push.what, mask(&push.address)))
}

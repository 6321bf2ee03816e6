//! Further commits on a topic branch of another repository, such as a sibling clone.

use vetogate_effects::{Destination, Inquiry, Operation, word};

use crate::SHARED_BRANCHES;
use crate::hit::Hit;
use crate::judge::Judge;
use crate::layout::git_folder;
use crate::matching::RuleSubject;
use crate::relief::{Repeat, repeat};

impl Judge<'_> {
    /// Only where an exception would lift this push, were it to the project's own remote. That
    /// shows which branches the person does not take for shared.
    pub(super) fn push_repeat(
        &self,
        hit: &Hit<'_>,
        operation: &Operation,
        subject: &RuleSubject<'_>,
        facts: &Inquiry<'_>,
    ) -> Option<Repeat> {
        let (push, branch) = (operation.push.as_ref()?, operation.branch.as_ref()?);
        let Destination::Remote { folder, name: Some(remote) } = &operation.destination else {
            return None;
        };
        // Another remote of the project may deploy whatever it gets.
        if self.is_projects_repository(folder) || !self.fails_only_by_remote(hit, subject) {
            return None;
        }
        let head = format!("refs/remotes/{remote}/HEAD");
        let default =
            facts.text(&git_folder(facts, &facts.used_by_git(folder)?.root).join(head))?;
        let default = default.trim_end().strip_prefix(&format!("ref: refs/remotes/{remote}/"))?;
        let lower = branch.to_lowercase();
        let is_shared = default.to_lowercase() == lower
            || SHARED_BRANCHES.iter().any(|it| word::fits(it, &lower));
        let words = word::display(&format!("further pushes of {branch} to {}", push.address));
        let thing = format!("{}\n{}\n{branch}", folder.to_str()?, push.address);
        (!is_shared).then(|| repeat(hit.rule, &thing, words))
    }
}

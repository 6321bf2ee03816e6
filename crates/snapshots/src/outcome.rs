//! What is done with each item, in words for a person.

use std::path::Path;

use serde::Serialize;

use crate::changes::{Item, Value};
use crate::fate::{Failures, Fate};
use crate::git::Target;
use crate::plan::Plan;
use crate::store::Store;
use crate::tree::Node;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Outcome {
    pub name: String,
    #[serde(flatten)]
    pub fate: Fate,
}

impl Store<'_> {
    /// What becomes of each item if all goes well.
    pub fn outcomes(&self, plan: &Plan) -> Vec<Outcome> {
        self.outcomes_with(plan, &Failures::new())
    }

    pub(crate) fn outcomes_with(&self, plan: &Plan, failures: &Failures) -> Vec<Outcome> {
        let steps = plan.steps.iter().map(|(item, step)| {
            let fate = failures.get(item).cloned().unwrap_or_else(|| Fate::of_step(step));
            (item, step.after.as_ref().or(step.before.as_ref()), fate)
        });
        let left =
            plan.left.iter().map(|(item, (value, fate))| (item, value.as_ref(), fate.clone()));
        let mut all = Vec::from_iter(steps.chain(left));
        all.sort_by_key(|(item, ..)| *item);
        // A folder goes without saying if something in it is listed.
        let next = all.iter().skip(1).map(|(item, ..)| Some(*item)).chain([None]);
        let is_implied = |item: &Item, next: Option<&Item>| match (item, next) {
            (Item::File(folder), Some(Item::File(next))) => next.starts_with(folder),
            _ => false,
        };
        let shown = all.iter().zip(next).filter(|((item, value, fate), next)| {
            let is_folder = matches!(value, Some(Value::Node(Node::Folder(_))));
            let is_bookkeeping = item.place().ends_with("AUTO_MERGE");
            !(fate.is_success() && (is_bookkeeping || is_folder && is_implied(item, *next)))
        });
        shown
            .map(|((item, value, fate), _)| Outcome {
                name: self.words_for(item, *value),
                fate: fate.clone(),
            })
            .collect()
    }

    /// `value` is what the item is or was.
    pub(crate) fn words_for(&self, item: &Item, value: Option<&Value>) -> String {
        let name = |path: &Path| self.name_of(path).to_string_lossy().into_owned();
        let short = |name: &str| name.splitn(3, '/').last().unwrap_or(name).to_owned();
        let elsewhere = |folder: &Path| {
            let own = [&self.worktree, &self.project].into_iter().flatten();
            let folder = folder.parent().filter(|_| folder.ends_with(".git")).unwrap_or(folder);
            let is_here = own
                .take(if matches!(item, Item::Head { .. }) { 1 } else { 2 })
                .any(|it| it.starts_with(folder));
            if is_here { String::new() } else { format!(" in {}", name(folder)) }
        };
        match (item, value) {
            (Item::File(path), Some(Value::Node(Node::Folder(_)))) => name(path) + "/",
            (Item::File(path), _) => name(path),
            (Item::Ref { repository, name }, _) => {
                let kind = match name.split('/').nth(1) {
                    Some("heads") => format!("branch {}", short(name)),
                    Some("tags") => format!("tag {}", short(name)),
                    _ => format!("ref {name}"),
                };
                format!("the {kind}{}", elsewhere(repository))
            }
            (Item::Stash { repository, .. }, Some(Value::Stash(stash, _))) => {
                format!("the stash \"{}\"{}", stash.message, elsewhere(repository))
            }
            (Item::Stash { repository, .. }, _) => format!("a stash{}", elsewhere(repository)),
            (Item::Head { worktree }, Some(Value::Target(Target::Symbolic(branch)))) => {
                format!("HEAD, on {}{}", short(branch), elsewhere(worktree))
            }
            (Item::Head { worktree }, _) => format!("HEAD{}", elsewhere(worktree)),
            (Item::Staged { worktree, name: file }, _) => {
                format!("the staged change to {}", name(&worktree.join(file)))
            }
        }
    }
}

//! What an `undo` or a `restore` would do, worked out before anything is touched.

use std::collections::BTreeMap;
use std::path::Path;

use crate::changes::{Change, Item, Value, are_alike, git_items};
use crate::error::Result;
use crate::git::Target;
use crate::lookup::Lookup;
use crate::objects::Objects;
use crate::outcome::Fate;
use crate::state::State;
use crate::tree::Node;

#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// Each from what is there now to what is wanted.
    pub(crate) steps: BTreeMap<Item, Change>,
    /// What is not touched, and why.
    pub(crate) left: BTreeMap<Item, (Option<Value>, Fate)>,
    /// The states that the wanted values come from, oldest last.
    pub(crate) sources: Vec<State>,
}

pub struct Planner<'a> {
    pub now: &'a State,
    files: Lookup<'a>,
    git: BTreeMap<Item, Value>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(objects: &'a Objects, now: &'a State) -> Result<Self> {
        let (files, git) = (Lookup::new(objects, now), git_items(objects, now)?);
        Ok(Self { now, files, git, plan: Plan::default() })
    }

    pub fn draws_on(&mut self, state: State) {
        self.plan.sources.push(state);
    }

    /// What the item is, once the steps so far have been taken.
    pub fn current(&mut self, item: &Item) -> Result<Option<Value>> {
        Ok(match (self.plan.steps.get(item), item) {
            (Some(step), _) => step.after.clone(),
            (None, Item::File(path)) => {
                let node = self.files.node(path)?;
                let is_itself = |it: &Node| !matches!(it, Node::GitFolder);
                node.filter(is_itself).map(Value::Node)
            }
            (None, _) => self.git.get(item).cloned(),
        })
    }

    /// Takes a change back, unless the item has changed again since.
    pub fn revert(&mut self, item: Item, change: Change) -> Result<()> {
        let current = self.current(&item)?;
        match current {
            Some(_) if item.is_remote_ref() => {}
            _ if are_alike(current.as_ref(), change.before.as_ref()) => {}
            // An undo that is cut short between a file and a folder leaves neither.
            None if change.swaps_file_and_folder() => self.set(item, change.before)?,
            _ if are_alike(current.as_ref(), change.after.as_ref()) => {
                self.set(item, change.before)?
            }
            _ => self.leave_as_newer(item, change.before.or(change.after)),
        }
        Ok(())
    }

    pub fn set(&mut self, item: Item, wanted: Option<Value>) -> Result<()> {
        let before = match self.plan.steps.remove(&item) {
            Some(step) => step.before,
            None => self.current(&item)?,
        };
        self.plan.steps.insert(item, Change { before, after: wanted });
        Ok(())
    }

    pub fn leave_as_newer(&mut self, item: Item, value: Option<Value>) {
        let fate = match &value {
            Some(Value::Target(Target::Object(commit))) => Fate::Moved { commit: commit.clone() },
            _ => Fate::Newer,
        };
        self.leave(item, value, fate);
    }

    pub fn leave(&mut self, item: Item, value: Option<Value>, fate: Fate) {
        self.plan.left.entry(item).or_insert((value, fate));
    }

    /// Drops the steps that would do nothing, or lose something.
    pub fn finish(mut self) -> Plan {
        let steps = std::mem::take(&mut self.plan.steps);
        let is_removed = |path: &Path| {
            steps.get(&Item::File(path.to_owned())).is_some_and(|it| it.after.is_none())
        };
        // No repository is ever deleted, and one without its files would be of no use.
        let new = Vec::from_iter(self.now.worktrees.iter().filter(|it| is_removed(&it.root)));
        for worktree in &new {
            self.leave(Item::File(worktree.root.clone()), None, Fate::NewRepository);
        }
        for (item, step) in steps {
            let is_in_new = new.iter().any(|it| {
                item.place().starts_with(&it.root)
                    || it.root.starts_with(item.place())
                        && step.after.is_none()
                        && matches!(item, Item::File(_))
            });
            let is_kept = |value: &Option<Value>| {
                value.as_ref().and_then(Value::node).is_none_or(Node::is_kept)
            };
            if is_in_new || are_alike(step.before.as_ref(), step.after.as_ref()) {
                continue;
            } else if !is_kept(&step.after) {
                self.leave(item, step.after, Fate::NotKept);
            } else if !is_kept(&step.before)
                || matches!(step.node_before(), Some(Node::ToolFolder(_)))
            {
                self.leave(item, step.before, Fate::Irreplaceable);
            } else if step.after.is_none() && self.is_checked_out_elsewhere(&item) {
                self.leave(item, step.before, Fate::CheckedOut);
            } else {
                self.plan.steps.insert(item, step);
            }
        }
        let Plan { steps, left, .. } = &mut self.plan;
        left.retain(|item, _| !steps.contains_key(item));
        self.plan
    }

    /// Whether it is the branch of a worktree that was added since.
    fn is_checked_out_elsewhere(&self, item: &Item) -> bool {
        let Item::Ref { repository, name } = item else { return false };
        self.now.worktrees.iter().any(|own| {
            own.shared_folder == *repository
                && own.is_on(name)
                && self.plan.sources.last().is_some_and(|it| it.worktree(&own.root).is_none())
        })
    }
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub(crate) fn does_the_same_as(&self, other: &Self) -> bool {
        self.steps.len() == other.steps.len()
            && self.steps.iter().zip(&other.steps).all(|((item, step), (other_item, other))| {
                item == other_item
                    && are_alike(step.before.as_ref(), other.before.as_ref())
                    && are_alike(step.after.as_ref(), other.after.as_ref())
            })
    }
}

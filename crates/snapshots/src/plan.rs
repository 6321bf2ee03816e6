//! What an `undo` or a `restore` would do, worked out before anything is touched.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::changes::{Change, Item, Value, are_alike, git_items};
use crate::database;
use crate::error::Result;
use crate::fate::Fate;
use crate::git::Target;
use crate::lookup::Lookup;
use crate::objects::Objects;
use crate::state::State;
use crate::tree::Node;

/// A smaller file is not taken for an archive of one that was too large to keep.
const TRACE_BYTES: u64 = 1_000_000;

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
    objects: &'a Objects,
    now: &'a State,
    files: Lookup<'a>,
    git: BTreeMap<Item, Value>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(objects: &'a Objects, now: &'a State) -> Result<Self> {
        let (files, git) = (Lookup::new(objects, now), git_items(objects, now)?);
        Ok(Self { objects, now, files, git, plan: Plan::default() })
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
                let is_there = |it: &Node| match it {
                    Node::GitFolder => false,
                    // No snapshot lists what is in there.
                    Node::ToolFolder(_) => fs::symlink_metadata(path).is_ok(),
                    _ => true,
                };
                node.filter(is_there).map(Value::Node)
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
            _ if self.plan.steps.contains_key(&item) => {
                self.leave(item, change.before.or(change.after), Fate::Interleaved)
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
        self.plan.left.remove(&item);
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

    /// A database goes back with its journal or not at all, since a mixed pair is corrupt.
    fn keep_databases_whole(&mut self) -> Result<()> {
        let Some(source) = self.plan.sources.last() else { return Ok(()) };
        let mut then = Lookup::new(self.objects, source);
        let files = self.plan.steps.keys().filter(|it| matches!(it, Item::File(_)));
        let databases = BTreeSet::from_iter(files.map(|it| database::main_file(it.place())));
        for main in databases {
            let (mut has_journal, mut differing) = (false, Vec::new());
            for path in database::files(&main) {
                let is_filled = |it: &Value| it.node().is_some_and(|it| it.size() > 0);
                let item = Item::File(path);
                let wanted = then.node(item.place())?.map(Value::Node).filter(is_filled);
                let planned = self.current(&item)?.filter(is_filled);
                let is_there = self.files.node(item.place())?.is_some_and(|it| it.size() > 0);
                has_journal |= item.place() != main && (wanted.is_some() || is_there);
                if !are_alike(planned.as_ref(), wanted.as_ref()) {
                    differing.push((item, planned.is_none(), wanted));
                }
            }
            if !has_journal || !then.covers(&main) {
                continue;
            }
            let is_restored = self.plan.steps.contains_key(&Item::File(main.clone()));
            if differing.iter().all(|(_, is_missing, _)| *is_missing && is_restored) {
                differing.into_iter().try_for_each(|(item, _, wanted)| self.set(item, wanted))?;
                continue;
            }
            for item in database::files(&main).chain([database::index_file(&main)]).map(Item::File)
            {
                if let Some(step) = self.plan.steps.remove(&item) {
                    self.plan.left.insert(item, (step.after.or(step.before), Fate::Newer));
                }
            }
        }
        Ok(())
    }

    /// A new file may be the packed or converted form of one that cannot be brought back.
    fn keep_last_traces(&mut self) {
        let Plan { steps, left, .. } = &mut self.plan;
        let unkept = left.iter().filter(|(_, (_, fate))| *fate == Fate::NotKept);
        let stems = HashSet::<OsString>::from_iter(
            unkept.filter_map(|(it, _)| Some(it.place().file_prefix()?.into())),
        );
        let is_trace = |item: &Item, step: &mut Change| {
            let file =
                step.node_before().filter(|it| it.unsaved().is_some() && step.after.is_none());
            let is_named_alike = item.place().file_prefix().is_some_and(|it| stems.contains(it));
            !stems.is_empty() && file.is_some_and(|it| is_named_alike || it.size() >= TRACE_BYTES)
        };
        left.extend(
            steps
                .extract_if(.., is_trace)
                .map(|(item, step)| (item, (step.before, Fate::LastTrace))),
        );
    }

    /// Drops the steps that would do nothing, or lose something.
    pub fn finish(mut self) -> Result<Plan> {
        self.keep_databases_whole()?;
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
        self.keep_last_traces();
        Ok(self.plan)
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

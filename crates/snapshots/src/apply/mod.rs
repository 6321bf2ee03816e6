//! Carries a plan out: the repositories first, then the files, then refs and the index.

mod files;
mod repositories;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::changes::{Change, Item};
use crate::error::Result;
use crate::fate::Failures;
use crate::git::Worktree;
use crate::objects::ObjectId;
use crate::outcome::Outcome;
use crate::plan::Plan;
use crate::snapshot::Occasion;
use crate::state::State;
use crate::store::Store;
use crate::take::{LONG_TIMEOUT, Writer};
use crate::tree::Node;
use files::{FileStep, FileWriter};

pub struct Applied {
    pub outcomes: Vec<Outcome>,
    /// The number of the snapshot that was taken just before. `None` if nothing was changed.
    pub snapshot: Option<u64>,
}

impl Writer<'_, '_> {
    pub(crate) fn apply(
        &mut self,
        plan: &Plan,
        (id, now): (ObjectId, &State),
        occasion: Occasion,
    ) -> Result<Applied> {
        if plan.is_empty() {
            return Ok(Applied { outcomes: self.store.outcomes(plan), snapshot: None });
        }
        // The store is not trimmed now, which could drop the very snapshot that is being restored.
        let number = self.save(occasion, id)?.number;
        let mut run = Run {
            store: self.store,
            plan,
            now,
            deadline: self.deadline,
            failures: Failures::new(),
        };
        let is_gits = |path: &Path| plan.sources.iter().any(|it| it.is_gits(path));
        // A link in a folder's place would lead git into some other repository.
        let is_in_the_way = |step: &Change| {
            matches!(step.node_before(), Some(Node::Link { .. }))
                && matches!(step.node_after(), None | Some(Node::Folder(_)))
        };
        run.write_files(&|_, step| is_in_the_way(step));
        run.write_files(&|path, step| is_gits(path) && !is_in_the_way(step));
        run.prepare_repositories();
        run.write_files(&|path, step| !is_gits(path) && !is_in_the_way(step));
        run.spare_found_refs();
        run.write_refs();
        run.write_indexes();
        let outcomes = self.store.outcomes_with(plan, &run.failures);
        // Without its end it can still be undone, by its number.
        let _ = self.end(number, None);
        Ok(Applied { outcomes, snapshot: Some(number) })
    }
}

impl Store<'_> {
    /// Writes each file of a plan to the place that is given for it.
    pub(crate) fn write_elsewhere(
        &self,
        plan: &Plan,
        places: &BTreeMap<PathBuf, PathBuf>,
    ) -> Applied {
        let (now, deadline) = (&State::default(), Instant::now() + LONG_TIMEOUT);
        let mut run = Run { store: self, plan, now, deadline, failures: Failures::new() };
        run.write_files_to(&|path, _| places.get(path).cloned());
        Applied { outcomes: self.outcomes_with(plan, &run.failures), snapshot: None }
    }
}

struct Run<'r> {
    store: &'r Store<'r>,
    plan: &'r Plan,
    now: &'r State,
    deadline: Instant,
    failures: Failures,
}

impl<'r> Run<'r> {
    fn worktree(&self, root: &Path) -> Option<&'r Worktree> {
        self.now
            .worktree(root)
            .or_else(|| self.plan.sources.iter().rev().find_map(|it| it.worktree(root)))
    }

    /// The git folder that holds the objects which a step needs.
    fn repository_of(&self, item: &'r Item) -> Option<&'r Path> {
        match item {
            Item::Ref { repository, .. } | Item::Stash { repository, .. } => Some(repository),
            Item::Head { worktree } | Item::Staged { worktree, .. } => {
                Some(&self.worktree(worktree)?.shared_folder)
            }
            Item::File(path) => {
                let owners = self.plan.sources.iter().filter_map(|it| it.worktree_of(path));
                let owner = owners.max_by_key(|it| it.root.as_os_str().len());
                Some(&owner.or_else(|| self.now.worktree_of(path))?.shared_folder)
            }
        }
    }

    fn write_files(&mut self, is_meant: &dyn Fn(&Path, &Change) -> bool) {
        self.write_files_to(&|path, step| is_meant(path, step).then(|| path.to_owned()));
    }

    /// `place` says where a file goes, if it is meant.
    fn write_files_to(&mut self, place: &dyn Fn(&Path, &Change) -> Option<PathBuf>) {
        let steps = self.plan.steps.iter().filter_map(|(item, step)| {
            let Item::File(path) = item else { return None };
            let (before, after) = (step.node_before(), step.node_after());
            Some(FileStep {
                item,
                path: place(path, step)?,
                before,
                after,
                repository: self.repository_of(item),
            })
        });
        let writer = FileWriter {
            system: self.store.system,
            objects: &self.store.objects,
            deadline: self.deadline,
        };
        let failures = writer.write(&steps.collect::<Vec<_>>());
        for (item, fate) in failures {
            self.failures.entry(item).or_insert(fate);
        }
    }
}

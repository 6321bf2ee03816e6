//! Carries a plan out: the repositories first, then the files, then refs and the index.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use vetogate_sys::files;

use crate::changes::{Change, Item, Value};
use crate::error::Result;
use crate::git::{self, Repository, Worktree};
use crate::objects::ObjectId;
use crate::outcome::{Fate, Outcome};
use crate::plan::Plan;
use crate::snapshot::Occasion;
use crate::state::State;
use crate::store::Store;
use crate::take::{LONG_TIMEOUT, Writer};
use crate::write_files::{FileStep, FileWriter};

pub struct Applied {
    pub outcomes: Vec<Outcome>,
    /// The number of the snapshot that was taken just before. `None` if nothing was changed.
    pub snapshot: Option<u64>,
}

type Failures = BTreeMap<Item, Fate>;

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
        // No room is made here: the snapshot that is being brought back may be the next to go.
        let number = self.save(occasion, id)?.number;
        let mut run = Run {
            store: self.store,
            plan,
            now,
            deadline: self.deadline,
            failures: Failures::new(),
        };
        let is_gits = |path: &Path| plan.sources.iter().any(|it| it.is_gits(path));
        run.write_files(&|path| is_gits(path).then(|| path.to_owned()));
        run.prepare_repositories();
        run.write_files(&|path| (!is_gits(path)).then(|| path.to_owned()));
        run.write_refs();
        run.write_indexes();
        let outcomes = self.store.outcomes_with(plan, &run.failures);
        // Without its end it can still be undone, by its number.
        let _ = self.end(number, None);
        Ok(Applied { outcomes, snapshot: Some(number) })
    }
}

impl Store<'_> {
    /// What becomes of each item if all goes well.
    pub fn outcomes(&self, plan: &Plan) -> Vec<Outcome> {
        self.outcomes_with(plan, &Failures::new())
    }

    fn outcomes_with(&self, plan: &Plan, failures: &Failures) -> Vec<Outcome> {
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
        let is_implied = |item: &Item, next: Option<&Item>| matches!((item, next), (Item::File(folder), Some(Item::File(next))) if next.starts_with(folder));
        let shown = all.iter().zip(next).filter(|((item, value, fate), next)| {
            let is_folder = matches!(value, Some(Value::Node(crate::tree::Node::Folder(_))));
            !(is_folder && fate.is_success() && is_implied(item, *next))
        });
        shown
            .map(|((item, value, fate), _)| Outcome {
                name: self.words_for(item, *value),
                fate: fate.clone(),
            })
            .collect()
    }

    /// Writes each file of a plan to the place that is given for it.
    pub(crate) fn write_elsewhere(
        &self,
        plan: &Plan,
        places: &BTreeMap<PathBuf, PathBuf>,
    ) -> Applied {
        let (now, deadline) = (&State::default(), Instant::now() + LONG_TIMEOUT);
        let mut run = Run { store: self, plan, now, deadline, failures: Failures::new() };
        run.write_files(&|path| places.get(path).cloned());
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

    fn git(&self, own: &'r Worktree) -> Repository<'r> {
        Repository {
            system: self.store.system,
            git_folder: &own.git_folder,
            folder: &own.root,
            deadline: self.deadline,
        }
    }

    fn fail(&mut self, items: impl IntoIterator<Item = &'r Item>, result: Result<()>) {
        let Err(error) = result else { return };
        for item in items {
            self.failures
                .entry(item.clone())
                .or_insert_with(|| Fate::Failed { why: error.to_string() });
        }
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
                Some(&owners.max_by_key(|it| it.root.as_os_str().len())?.shared_folder)
            }
        }
    }

    /// `place` says where a file goes, if it is meant.
    fn write_files(&mut self, place: &dyn Fn(&Path) -> Option<PathBuf>) {
        let steps = self.plan.steps.iter().filter_map(|(item, step)| {
            let Item::File(path) = item else { return None };
            let (before, after) = (step.node_before(), step.node_after());
            Some(FileStep {
                item,
                path: place(path)?,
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

    /// Makes each repository usable again, with the objects that the steps need.
    fn prepare_repositories(&mut self) {
        let mut needs: BTreeMap<&Path, Vec<(&Item, Vec<String>)>> = BTreeMap::new();
        for (item, step) in &self.plan.steps {
            let objects = step.after.as_ref().map(objects_of).unwrap_or_default();
            if let Some(folder) = self
                .repository_of(item)
                .filter(|_| !objects.is_empty() || matches!(item, Item::Head { .. }))
            {
                needs.entry(folder).or_default().push((item, objects));
            }
        }
        for (folder, needs) in needs {
            let prepared = self.prepare(folder, &needs);
            self.fail(
                needs.iter().map(|(item, _)| *item).filter(|it| !matches!(it, Item::File(_))),
                prepared,
            );
        }
    }

    fn prepare(&self, folder: &Path, needs: &[(&Item, Vec<String>)]) -> Result<()> {
        let (objects, sources) = (&self.store.objects, &self.plan.sources);
        let lost = needs.iter().filter_map(|(item, _)| match item {
            Item::Head { worktree } if self.now.worktree(worktree).is_none() => {
                self.worktree(worktree)
            }
            _ => None,
        });
        for own in lost {
            git::make_skeleton(&own.git_folder, folder)?;
            // The index may be what git refused. It is written anew from the snapshot.
            files::remove(&own.git_folder.join("index"))?;
        }
        let is_lost = self.now.history(folder).is_none();
        if is_lost {
            git::make_skeleton(folder, folder)?;
        }
        let wanted = BTreeSet::from_iter(needs.iter().flat_map(|(_, it)| it).map(String::as_str));
        let mut git = Repository::bare(self.store.system, folder, self.deadline);
        if !is_lost && git.present(wanted.iter().copied())?.len() == wanted.len() {
            return Ok(());
        }
        let chains = sources.iter().filter_map(|it| it.history(folder)?.pack);
        git::unpack(git, objects, chains.collect())?;
        // A remote's address may be a path from the top of the work tree.
        let top = sources.iter().flat_map(|it| &it.worktrees).find(|it| it.git_folder == folder);
        git.folder =
            top.map(|it| &*it.root).filter(|it| fs::create_dir_all(it).is_ok()).unwrap_or(folder);
        let is_tip = |(item, _): &&(&Item, _)| match item {
            Item::Ref { name, .. } => !git::Refs::is_remote(name),
            _ => true,
        };
        git::fetch_if_incomplete(
            git,
            &needs.iter().filter(is_tip).flat_map(|(_, it)| it.clone()).collect(),
        )
    }

    fn write_refs(&mut self) {
        let (system, deadline) = (self.store.system, self.deadline);
        let mut stashes: BTreeMap<&Path, Vec<(&Item, &Change)>> = BTreeMap::new();
        // A name can be taken only once it is free: `a/b` and `a` cannot both be branches.
        let (removals, others): (Vec<_>, Vec<_>) =
            self.plan.steps.iter().partition(|(_, it)| it.after.is_none());
        for (item, step) in removals.into_iter().chain(others) {
            let target =
                if let Some(Value::Target(target)) = &step.after { Some(target) } else { None };
            let written = match item {
                _ if self.failures.contains_key(item) => continue,
                Item::Ref { repository, name } => {
                    git::set_ref(Repository::bare(system, repository, deadline), name, target)
                }
                Item::Head { worktree } => match self.worktree(worktree).zip(target) {
                    Some((own, _)) => git::set_ref(
                        Repository::bare(system, &own.git_folder, deadline),
                        "HEAD",
                        target,
                    ),
                    None => continue,
                },
                Item::Stash { repository, .. } => {
                    stashes.entry(repository).or_default().push((item, step));
                    continue;
                }
                Item::File(_) | Item::Staged { .. } => continue,
            };
            self.fail([item], written);
        }
        for (repository, steps) in stashes {
            let written = self.write_stashes(repository, &steps);
            self.fail(steps.iter().map(|(item, _)| *item), written);
        }
    }

    fn write_stashes(&self, repository: &Path, steps: &[(&Item, &Change)]) -> Result<()> {
        let refs = self.now.history(repository).map(|it| self.store.objects.get(it.refs));
        let current = refs.transpose()?.unwrap_or_default().stashes;
        let (mut wanted, mut added) = (current.clone(), Vec::new());
        for (_, step) in steps {
            match (&step.before, &step.after) {
                (_, Some(Value::Stash(stash, place))) => added.push((*place, stash.clone())),
                (Some(Value::Stash(stash, _)), _) => wanted.retain(|it| it.commit != stash.commit),
                _ => {}
            }
        }
        added.sort_by_key(|(place, _)| *place);
        for (place, stash) in added {
            wanted.insert(place.min(wanted.len()), stash);
        }
        git::set_stashes(
            Repository::bare(self.store.system, repository, self.deadline),
            &current,
            &wanted,
        )
    }

    /// An index is kept as its differences from a commit, so it is also written when that has moved.
    fn write_indexes(&mut self) {
        let mut changed: BTreeMap<&Path, Vec<(&Item, &Change)>> = BTreeMap::new();
        for (item, step) in
            self.plan.steps.iter().filter(|(item, _)| !self.failures.contains_key(item))
        {
            let roots = match item {
                Item::Head { worktree } | Item::Staged { worktree, .. } => vec![worktree],
                Item::Ref { repository, name } => {
                    let is_on = |it: &&Worktree| it.shared_folder == *repository && it.is_on(name);
                    self.now.worktrees.iter().filter(is_on).map(|it| &it.root).collect()
                }
                Item::File(_) | Item::Stash { .. } => continue,
            };
            roots.into_iter().for_each(|root| changed.entry(root).or_default().push((item, step)));
        }
        for (root, steps) in changed {
            let written = self.write_index(root, &steps);
            self.fail(steps.iter().map(|(item, _)| *item), written);
        }
    }

    fn write_index(&self, root: &Path, steps: &[(&Item, &Change)]) -> Result<()> {
        let Some(own) = self.worktree(root) else { return Ok(()) };
        let index = self.now.worktree(root).map(|it| self.store.objects.get(it.index));
        let current = index.transpose()?.unwrap_or_default();
        let mut wanted = current.clone();
        for (item, step) in steps {
            match (item, &step.after) {
                (Item::Staged { name, .. }, Some(Value::Staged(entry))) => {
                    drop(wanted.insert(name.clone(), entry.clone()))
                }
                (Item::Staged { name, .. }, _) => drop(wanted.remove(name)),
                _ => {}
            }
        }
        Ok(git::write_index(self.git(own), &current, &wanted)?)
    }
}

/// The git objects without which a value cannot be put back.
fn objects_of(value: &Value) -> Vec<String> {
    match value {
        Value::Node(crate::tree::Node::File(crate::tree::File {
            content: crate::tree::Content::Committed(id),
            ..
        })) => vec![hex::encode(id.blob)],
        Value::Node(_) => Vec::new(),
        Value::Target(target) => target.object().into_iter().map(str::to_owned).collect(),
        Value::Stash(stash, _) => vec![stash.commit.clone()],
        Value::Staged(entry) if entry.skip_worktree || entry.intent_to_add => Vec::new(),
        Value::Staged(entry) => {
            entry.versions.iter().filter_map(|it| it.own_object().map(str::to_owned)).collect()
        }
    }
}

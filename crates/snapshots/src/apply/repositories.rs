//! The steps of a plan that git carries out: objects, refs, stashes and the index.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use vetogate_sys::{FileError, files};

use super::Run;
use crate::changes::{Change, Item, Value};
use crate::error::Result;
use crate::fate::Fate;
use crate::git::{self, Refs, Repository, Target, Worktree};
use crate::tree::{Content, File, Node};

impl<'r> Run<'r> {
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

    /// Makes each repository usable again, with the objects that the steps need.
    pub(super) fn prepare_repositories(&mut self) {
        let mut needs: BTreeMap<&Path, Vec<(&Item, Vec<String>)>> = BTreeMap::new();
        for (item, step) in &self.plan.steps {
            let objects = step.after.as_ref().map(objects_of).unwrap_or_default();
            if let Some(folder) = self
                .repository_of(item)
                .filter(|_| !objects.is_empty() || !matches!(item, Item::File(_)))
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
        let lost = Vec::from_iter(needs.iter().filter_map(|(item, _)| match item {
            Item::Head { worktree } if self.now.worktree(worktree).is_none() => {
                self.worktree(worktree)
            }
            _ => None,
        }));
        let is_lost = self.now.history(folder).is_none() || !lost.is_empty();
        if is_lost {
            let own = lost.iter().map(|it| &*it.git_folder);
            own.chain([folder]).try_for_each(|it| git::make_skeleton(it, folder))?;
        }
        for own in lost {
            // The index may be what git refused. It is written anew from the snapshot.
            let index = own.git_folder.join("index");
            let set_aside = fs::rename(&index, index.with_extension("before-restore"));
            files::if_present(set_aside).map_err(FileError::on("move", &index))?;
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
        let is_tip = |(item, _): &&(&Item, _)| !item.is_remote_ref();
        git::fetch_if_incomplete(
            git,
            &needs.iter().filter(is_tip).flat_map(|(_, it)| it.clone()).collect(),
        )
    }

    /// A repository that git refused until it was repaired may turn out to have newer refs.
    pub(super) fn spare_found_refs(&mut self) {
        let mut found = BTreeMap::new();
        for (item, step) in &self.plan.steps {
            let (Item::Ref { repository, name }, Some(Value::Target(wanted))) = (item, &step.after)
            else {
                continue;
            };
            let (None, Target::Object(commit)) = (self.now.history(repository), wanted) else {
                continue;
            };
            let refs = found
                .entry(repository)
                .or_insert_with(|| self.refs_of(repository).unwrap_or_default());
            if refs.named.get(name).is_some_and(|it| it != wanted) {
                self.failures.entry(item.clone()).or_insert(Fate::Moved { commit: commit.clone() });
            }
        }
    }

    fn refs_of(&self, repository: &Path) -> Result<Refs> {
        Ok(git::read_refs(Repository::bare(self.store.system, repository, self.deadline))?)
    }

    pub(super) fn write_refs(&mut self) {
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
        let current = self.refs_of(repository)?.stashes;
        let (mut wanted, mut added) = (current.clone(), Vec::new());
        for (_, step) in steps {
            match (&step.before, &step.after) {
                (_, Some(Value::Stash(stash, place))) => added.push((*place, stash.clone())),
                (Some(Value::Stash(stash, _)), _) => wanted.retain(|it| it.commit != stash.commit),
                _ => {}
            }
        }
        added.retain(|(_, stash)| !current.contains(stash));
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
    pub(super) fn write_indexes(&mut self) {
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
        Value::Node(Node::File(File { content: Content::Committed(id), .. })) => {
            vec![hex::encode(id.blob)]
        }
        Value::Node(_) => Vec::new(),
        Value::Target(target) => target.object().into_iter().map(str::to_owned).collect(),
        Value::Stash(stash, _) => vec![stash.commit.clone()],
        Value::Staged(entry) if entry.skip_worktree || entry.intent_to_add => Vec::new(),
        Value::Staged(entry) => {
            entry.versions.iter().filter_map(|it| it.own_object().map(str::to_owned)).collect()
        }
    }
}

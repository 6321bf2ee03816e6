//! The commits that a session's turns made, as against those that they only fetched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::changes::{Item, Value};
use crate::error::Result;
use crate::git::{Refs, Repository, Target};
use crate::snapshot::Snapshot;
use crate::state::State;
use crate::store::Store;
use crate::take::HOOK_TIMEOUT;
use crate::turns::Span;

/// How a line of the reflog starts, or what it holds before the subject, if its commit was made here.
const MAKING_COMMANDS: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];
const MAKING_STEPS: [&str; 5] = ["(pick)", "(reword)", "(squash)", "(fixup)", "(continue)"];

#[derive(Debug)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    /// A remote had it when the last turn ended.
    pub is_pushed: bool,
    repository: PathBuf,
}

pub struct Commits<'s> {
    store: &'s Store<'s>,
    made: Vec<Commit>,
    /// How the last turn left each repository.
    last: BTreeMap<PathBuf, Tips>,
    /// What [`made_here`] has answered for a git folder and a choice of reflogs.
    logged: BTreeMap<(PathBuf, &'static str), BTreeSet<String>>,
}

struct Tips {
    all: BTreeSet<String>,
    pushed: BTreeSet<String>,
}

impl<'s> Commits<'s> {
    pub fn new(store: &'s Store<'s>) -> Self {
        Self { store, made: Vec::new(), last: BTreeMap::new(), logged: BTreeMap::new() }
    }

    /// Takes in the next turn.
    pub fn follow(&mut self, start: &Snapshot, span: &Span) -> Result<()> {
        for history in span.after.histories.iter().filter(|_| start.reason().begins_turn()) {
            let folder = &history.shared_folder;
            let (moved, after) = (moved_tips(span, folder), self.tips(&span.after, folder)?);
            if !moved.is_empty() {
                self.add_new(start, span, folder, (&moved, &after))?;
            }
            self.last.insert(folder.clone(), after);
        }
        Ok(())
    }

    fn add_new(
        &mut self,
        start: &Snapshot,
        span: &Span,
        folder: &Path,
        (moved, after): (&[&str], &Tips),
    ) -> Result<()> {
        let others = other_worktrees(start, span, folder);
        for (folder, refs) in others.iter().map(|it| (*it, "HEAD")).chain([(folder, "--all")]) {
            if !self.logged.contains_key(&(folder.to_owned(), refs)) {
                self.logged.insert((folder.to_owned(), refs), made_here(self.git(folder), refs));
            }
        }
        let is_logged = |folder: &Path, refs, id: &str| {
            self.logged.get(&(folder.to_owned(), refs)).is_some_and(|it| it.contains(id))
        };
        let (git, before) = (self.git(folder), self.tips(&span.before, folder)?);
        let format = ["--reverse", "--topo-order", "--format=%H %ct %s"];
        let new = git.reachable(&format, moved.iter().copied(), names(&before.all))?;
        let unpushed = git.reachable(&[], moved.iter().copied(), names(&after.pushed))?;
        let unpushed = BTreeSet::from_iter(unpushed);
        let made = Vec::from_iter(new.iter().filter_map(|line| {
            let (id, rest) = line.split_once(' ')?;
            let (time, subject) = rest.split_once(' ')?;
            // Some programs write no reflog.
            let is_fresh = time.parse::<i64>().ok()? >= start.made.as_second();
            let is_own = (is_logged(folder, "--all", id) || is_fresh && unpushed.contains(id))
                && !others.iter().any(|other| is_logged(other, "HEAD", id));
            is_own.then(|| Commit {
                id: id.to_owned(),
                subject: subject.to_owned(),
                is_pushed: false,
                repository: folder.to_owned(),
            })
        }));
        self.made.extend(made);
        Ok(())
    }

    /// Without those that a later turn amended or dropped.
    pub fn finish(mut self) -> Vec<Commit> {
        let (mut made, mut seen) = (std::mem::take(&mut self.made), BTreeSet::new());
        made.retain(|it| seen.insert(it.id.clone()));
        for (folder, tips) in &self.last {
            let own = made.iter().filter(|it| it.repository == *folder).map(|it| it.id.as_str());
            let own = Vec::from_iter(own);
            let beyond = |tips| {
                own.first()?;
                let found = self.git(folder).reachable(&[], own.clone(), names(tips));
                found.ok().map(BTreeSet::from_iter)
            };
            let Some((dropped, unpushed)) = beyond(&tips.all).zip(beyond(&tips.pushed)) else {
                continue;
            };
            made.retain(|it| !dropped.contains(&it.id));
            for commit in made.iter_mut().filter(|it| it.repository == *folder) {
                commit.is_pushed = !unpushed.contains(&commit.id);
            }
        }
        made
    }

    fn git<'g>(&'g self, folder: &'g Path) -> Repository<'g> {
        Repository::bare(self.store.system, folder, Instant::now() + HOOK_TIMEOUT)
    }

    fn tips(&self, state: &State, folder: &Path) -> Result<Tips> {
        let refs = state.history(folder).map(|it| self.store.objects.get(it.refs));
        let refs = refs.transpose()?.unwrap_or_default();
        let heads = state.worktrees.iter().filter(|it| it.shared_folder == folder);
        let heads = heads.filter_map(|it| it.commit.as_deref());
        let all = refs.named.values().filter_map(Target::object).chain(heads);
        Ok(Tips {
            all: all.map(str::to_owned).collect(),
            pushed: refs.pushed().into_iter().map(str::to_owned).collect(),
        })
    }
}

fn names(objects: &BTreeSet<String>) -> impl Iterator<Item = &str> {
    objects.iter().map(String::as_str)
}

/// Where the refs and detached heads that the turn moved now point. A remote's branch counts, since
/// the local one may have been pushed and deleted.
fn moved_tips<'s>(span: &'s Span, folder: &Path) -> Vec<&'s str> {
    let is_here = |item: &Item| match item {
        Item::Ref { repository, name } => {
            repository == folder && (name.starts_with("refs/heads/") || Refs::is_remote(name))
        }
        Item::Head { worktree } => {
            span.after.worktree(worktree).is_some_and(|it| it.shared_folder == folder)
        }
        _ => false,
    };
    let moved = span.changes.iter().filter(|(item, _)| is_here(item));
    let tips = moved.filter_map(|(_, change)| match &change.after {
        Some(Value::Target(target)) => target.object(),
        _ => None,
    });
    tips.collect()
}

/// The git folders of the repository's worktrees in which someone else may have been at work.
fn other_worktrees<'s>(turn: &Snapshot, span: &'s Span, folder: &Path) -> Vec<&'s Path> {
    let folders = turn.worktree.iter().chain(turn.end.iter().flat_map(|it| &it.worktree));
    let own = Vec::from_iter(folders.filter_map(|it| span.before.worktree_of(it)));
    // A submodule has none of the turn's folders.
    let has_own = own.iter().any(|it| it.shared_folder == folder);
    let all = span.before.worktrees.iter().filter(|it| has_own && it.shared_folder == folder);
    all.filter(|it| !own.contains(it)).map(|it| it.git_folder.as_path()).collect()
}

/// The commits that these reflogs say were made, and not fetched.
fn made_here(git: Repository<'_>, refs: &str) -> BTreeSet<String> {
    let lines = git.lines(&["log", "-g", refs, "--format=%H %gs", "--"], "").unwrap_or_default();
    let made = lines.iter().filter_map(|line| {
        let (id, (action, what)) =
            line.split_once(' ').and_then(|(id, it)| Some((id, it.split_once(':')?)))?;
        let is_making = MAKING_COMMANDS.contains(&action.split(' ').next()?)
            || MAKING_STEPS.iter().any(|step| action.ends_with(step))
            || what.starts_with(" Merge made");
        is_making.then(|| id.to_owned())
    });
    made.collect()
}

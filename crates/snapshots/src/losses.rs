//! The unsaved work that was there when a turn began, and is gone at its end.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use vetogate_sys::GitError;

use crate::changes::{self, Change, Item, Value};
use crate::error::Result;
use crate::git::{Repository, Stash};
use crate::lookup::Lookup;
use crate::snapshot::{Reason, Snapshot};
use crate::state::State;
use crate::store::Store;
use crate::take::HOOK_TIMEOUT;
use crate::tree::{Content, File, Node};
use crate::turns::{IdleSince, Span};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loss {
    /// For a person.
    pub name: String,
    /// `None` for what is git's.
    pub path: Option<PathBuf>,
    /// It was not there when the session began, and last changed in one of the session's turns.
    pub is_agents: bool,
    /// If not, it was too large for the snapshot.
    pub has_copy: bool,
}

impl Store<'_> {
    /// What was moved, committed or stashed is not lost, and neither is what a person said yes to.
    pub fn losses(&self, turn: &Snapshot) -> Result<Vec<Loss>> {
        let is_suspect = |(item, change): (&Item, &Change)| match item {
            Item::File(_) => change.drops_unsaved() || change.drops_unkept(),
            Item::Ref { .. } => change.after.is_none() && !item.is_remote_ref(),
            Item::Stash { .. } | Item::Head { .. } => change.after.is_none(),
            Item::Staged { .. } => false,
        };
        // Most turns end here, without a look at any other snapshot.
        let unfinished = (&State::default(), &(|_: &str| None) as IdleSince<'_>);
        if turn.end.is_none() || !self.span(turn, &[], unfinished)?.changes.iter().any(is_suspect) {
            return Ok(Vec::new());
        }
        let all = self.snapshots()?;
        let span = self.span(turn, &all, unfinished)?;
        let approved = self.approved(turn, &all)?;
        let saved = Saved::in_span(self, &span)?;
        let own =
            Vec::from_iter(all.iter().filter(|it| it.occasion.session == turn.occasion.session));
        let first = own.first().map(|it| self.state(it.state)).transpose()?.unwrap_or_default();
        let mut at_start = Lookup::new(&self.objects, &first);

        let mut losses = Vec::new();
        for (item, change) in
            span.changes.iter().filter(|it| is_suspect(*it) && !approved.contains(it.0))
        {
            let mut loss = Loss {
                name: self.words_for(item, change.before.as_ref()),
                path: None,
                is_agents: false,
                has_copy: !change.drops_unkept(),
            };
            match item {
                Item::File(path) if span.before.is_gits(path) || path.ends_with(".git") => continue,
                Item::File(path) if !saved.has_file(self, path, change)? => {
                    let changed =
                        change.node_before().and_then(Node::stamp).map(|it| i128::from(it.changed));
                    let is_during = |it: &&Snapshot| {
                        let (start, end) = (
                            it.made.as_nanosecond(),
                            it.end.as_ref().map(|end| end.at.as_nanosecond()),
                        );
                        // A file's clock lags by up to a tick.
                        it.reason().begins_turn()
                            && changed.zip(end).is_some_and(|(time, end)| {
                                (start - 20_000_000..=end).contains(&time)
                            })
                    };
                    loss.is_agents = at_start.covers(path)
                        && at_start.node(path)?.is_none()
                        && own.iter().any(is_during);
                    loss.path = Some(path.clone());
                }
                Item::Head { worktree } => {
                    let shared = span.before.worktree(worktree).map(|it| &it.shared_folder);
                    let history = shared.and_then(|it| span.before.history(it));
                    if !history.is_some_and(|it| {
                        it.pack.is_some() && span.after.history(&it.shared_folder).is_none()
                    }) {
                        continue;
                    }
                    loss.name =
                        format!("the git repository in {}", self.name_of(worktree).display());
                }
                Item::Ref { repository, .. } | Item::Stash { repository, .. }
                    if span.after.history(repository).is_some()
                        && !saved.has_commits(self, repository, change)? => {}
                _ => continue,
            }
            losses.push(loss);
        }
        losses.dedup();
        Ok(losses)
    }

    /// What the calls changed that a person approved during a turn, or their own `undo`.
    fn approved(&self, turn: &Snapshot, all: &[Snapshot]) -> Result<BTreeSet<Item>> {
        let mut items = BTreeSet::new();
        let is_persons = |it: &&Snapshot| {
            it.number > turn.number && matches!(it.reason(), Reason::AskedCall | Reason::Revert)
        };
        for snapshot in all.iter().filter(is_persons) {
            let Some(end) = &snapshot.end else { continue };
            let (before, after) = (self.state(snapshot.state)?, self.state(end.state)?);
            items.extend(changes::between(&self.objects, &before, &after)?.into_keys());
        }
        Ok(items)
    }
}

/// Where work went during a turn.
struct Saved<'s> {
    span: &'s Span,
    /// The contents and the names of the files that the turn wrote.
    contents: HashSet<[u8; 32]>,
    new_names: HashSet<&'s OsStr>,
    /// Their sizes, by which a file that was never read is followed.
    sizes: HashSet<u64>,
    /// The objects that are new in any repository.
    objects: HashSet<String>,
}

impl<'s> Saved<'s> {
    fn in_span(store: &Store<'_>, span: &'s Span) -> Result<Self> {
        let written = span
            .changes
            .iter()
            .filter_map(|(item, change)| Some((item, change, change.node_after()?.content_id()?)));
        let contents = written.clone().map(|(.., id)| id.object).collect();
        let new = written.filter(|(_, change, _)| change.before.is_none());
        let new_names = new.filter_map(|(item, ..)| item.place().file_name()).collect();
        let sizes = span.changes.values().filter_map(Change::node_after).map(Node::size).collect();
        let mut objects = HashSet::new();
        for history in &span.after.histories {
            let now = store.objects.get(history.refs)?;
            let earlier =
                span.before.history(&history.shared_folder).map(|it| store.objects.get(it.refs));
            let mut earlier = earlier.transpose()?.unwrap_or_default();
            // A file that was staged then and is committed now is among the new objects.
            earlier.unnamed.clear();
            if now != earlier {
                let new = git(store, &history.shared_folder).reachable(
                    &["--objects", "--no-object-names"],
                    now.tips(),
                    earlier.tips(),
                );
                objects.extend(new?);
            }
        }
        Ok(Self { span, contents, new_names, sizes, objects })
    }

    fn has_file(&self, store: &Store<'_>, path: &Path, change: &Change) -> Result<bool> {
        let is_moved = change.after.is_none()
            && path.file_name().is_some_and(|it| self.new_names.contains(it));
        let Some(id) = change.node_before().and_then(Node::unsaved) else {
            return Ok(change.node_before().is_none_or(|it| self.sizes.contains(&it.size())));
        };
        if is_moved
            || self.contents.contains(&id.object)
            || self.objects.contains(&hex::encode(id.blob))
        {
            return Ok(true);
        }
        // It was edited further and then committed, unless this is what was committed before.
        Ok(match change.node_after() {
            Some(Node::File(File { content: Content::Committed(now), size: 1.., .. })) => {
                self.objects.contains(&hex::encode(now.blob)) && !self.was_reset(store, path)?
            }
            _ => false,
        })
    }

    /// Whether the worktree moved to a commit that a remote had, and not to one made here.
    fn was_reset(&self, store: &Store<'_>, path: &Path) -> Result<bool> {
        let Some(own) = self.span.after.worktree_of(path) else { return Ok(false) };
        let log = git(store, &own.git_folder)
            .lines(&["log", "-g", "-1", "--format=%gs", "HEAD", "--"], "");
        Ok(log.unwrap_or_default().concat().starts_with("reset:"))
    }

    /// Whether the turn wrote to a file that the stash changes, as applying it does.
    fn has_applied(&self, store: &Store<'_>, repository: &Path, stash: &Stash) -> bool {
        let show = ["stash", "show", "--include-untracked", "--name-only", "-z", &stash.commit];
        let names = git(store, repository).run(&show, b"").unwrap_or_default();
        let worktrees =
            self.span.after.worktrees.iter().filter(|it| it.shared_folder == repository);
        let is_written = |name: &[u8]| {
            let mut files = worktrees.clone().map(|it| it.root.join(OsStr::from_bytes(name)));
            files.any(|it| {
                self.span.changes.get(&Item::File(it)).is_some_and(|it| !it.drops_unsaved())
            })
        };
        names.split(|&byte| byte == 0).filter(|it| !it.is_empty()).any(is_written)
    }

    fn has_commits(&self, store: &Store<'_>, repository: &Path, change: &Change) -> Result<bool> {
        let commit = match &change.before {
            Some(Value::Stash(stash, _)) => return Ok(self.has_applied(store, repository, stash)),
            Some(Value::Target(target)) => target.object(),
            _ => None,
        };
        let (Some(commit), Some(history)) = (commit, self.span.after.history(repository)) else {
            return Ok(true);
        };
        let (git, refs) = (git(store, repository), store.objects.get(history.refs)?);
        let is_held = || -> std::result::Result<bool, GitError> {
            Ok(!git.present([commit])?.is_empty()
                && git.reachable(&["-1"], [commit], refs.tips())?.is_empty())
        };
        Ok(is_held()?)
    }
}

fn git<'a>(store: &Store<'a>, folder: &'a Path) -> Repository<'a> {
    Repository::bare(store.system, folder, Instant::now() + HOOK_TIMEOUT)
}

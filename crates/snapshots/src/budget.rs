//! Keeps a store within its size and age. The only copy of something that is gone is the last to go.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::time::Duration;

use jiff::Timestamp;
use vetogate_sys::{System, files};

use crate::changes::{self, Item};
use crate::error::Result;
use crate::objects::{ObjectId, Objects, Stored};
use crate::snapshot::{Reason, Snapshot};
use crate::state::{Root, State};
use crate::store::{Store, Summary};
use crate::tree::{Content, File, Node};

impl Store<'_> {
    /// Removes the snapshots that had expired by `then`, and as many others as the budget asks.
    /// The caller holds the lock.
    pub(crate) fn trim(&self, summary: &mut Summary, then: Option<Timestamp>) -> Result<()> {
        let (expired, mut all): (Vec<_>, Vec<_>) = self
            .recorded()?
            .into_iter()
            .partition(|it| then.is_some_and(|then| it.expires <= then));
        if then.is_some() && all.is_empty() {
            summary.latest = None;
        }
        // A little under, so that this is not done again at the very next snapshot.
        let limit = self.limits().store / 8 * 7;
        let mut wanted = Wanted { objects: &self.objects, ids: HashSet::new(), bytes: 0 };

        // The promise is about the last prompt, so that and the newest snapshot stay whatever they take.
        let last_prompt = all.iter().rfind(|it| it.reason() == Reason::Prompt);
        let pinned: BTreeSet<_> =
            last_prompt.into_iter().chain(all.last()).map(|it| it.number).collect();
        for state in all
            .iter()
            .filter(|it| pinned.contains(&it.number))
            .flat_map(Snapshot::states)
            .chain(summary.latest())
        {
            wanted.add(state, u64::MAX);
        }
        let mut remnants = self.remnants(&all, summary.latest());
        self.objects.flush()?;
        remnants.sort_by_key(|(number, bytes, _)| (*bytes, Reverse(*number)));
        remnants.retain(|(_, _, state)| wanted.add(*state, limit));

        let mut dropped = Vec::from_iter(expired.iter().map(|it| it.number));
        for snapshot in all.iter_mut().rev().filter(|it| !pinned.contains(&it.number)) {
            if snapshot.states().all(|state| wanted.add(state, limit)) {
                continue;
            }
            match remnants.iter().find(|(number, ..)| *number == snapshot.number) {
                Some((.., state)) => self.save(&thinned(snapshot, *state))?,
                None => dropped.push(snapshot.number),
            }
        }
        dropped.into_iter().try_for_each(|number| files::remove(&self.record_path(number)))?;
        self.objects.sweep(|id| wanted.ids.contains(id))?;
        self.objects.take_added_bytes();
        summary.used_bytes = Some(wanted.bytes);
        self.save_summary(summary)
    }

    /// For each snapshot that is the last to hold something, a state with only that, and its size.
    fn remnants(&self, all: &[Snapshot], latest: Option<ObjectId>) -> Vec<(u64, u64, ObjectId)> {
        let mut next = latest.and_then(|id| self.state(id).ok()).unwrap_or_default();
        let mut remnants = Vec::new();
        for snapshot in all.iter().rev() {
            let Ok(state) = self.state(snapshot.state) else { continue };
            if let Ok(Some(remnant)) = self.remnant(snapshot, &state, &next) {
                let id = self.objects.put(&remnant).ok();
                remnants.extend(id.map(|id| (snapshot.number, remnant.stored_bytes(), id.0)));
            }
            if state.is_whole {
                next = state;
            }
        }
        remnants
    }

    fn remnant(&self, snapshot: &Snapshot, state: &State, next: &State) -> Result<Option<State>> {
        if snapshot.is_thinned {
            return Ok(Some(state.clone()));
        }
        let mut remnant = State { project: state.project.clone(), ..State::default() };
        let mut holds_commits = !state.is_whole;
        for (item, change) in changes::between(&self.objects, state, next)? {
            match item {
                Item::File(path) if change.drops_unsaved() && !state.is_gits(&path) => {
                    remnant.named.push(Root { path, node: change.node_before().cloned() });
                }
                Item::Ref { .. } | Item::Stash { .. } => holds_commits |= change.after.is_none(),
                _ => {}
            }
        }
        // What a call named may have been written over, which nothing else shows.
        let has_run = snapshot.reason() == Reason::AskedCall && snapshot.end.is_some();
        let is_gone =
            |it: &&Root| it.node.is_some() && (has_run || fs::symlink_metadata(&it.path).is_err());
        remnant.named.extend(state.named.iter().filter(is_gone).cloned());
        if holds_commits {
            remnant.histories.clone_from(&state.histories);
            remnant.histories.iter_mut().for_each(|it| it.files.clear());
        }
        // A committed file is found through its worktree.
        remnant.worktrees = state
            .worktrees
            .iter()
            .filter(|_| {
                remnant
                    .named
                    .iter()
                    .any(|it| it.node.as_ref().is_some_and(|it| it.unsaved().is_none()))
            })
            .cloned()
            .collect();
        Ok((!remnant.named.is_empty() || !remnant.histories.is_empty()).then_some(remnant))
    }
}

fn thinned(snapshot: &Snapshot, state: ObjectId) -> Snapshot {
    Snapshot { state, end: None, is_thinned: true, ..snapshot.clone() }
}

/// The objects that stay.
struct Wanted<'a> {
    objects: &'a Objects,
    ids: HashSet<ObjectId>,
    bytes: u64,
}

impl Wanted<'_> {
    /// Adds all that a state refers to, unless the total would then be past `limit`.
    fn add(&mut self, state: ObjectId, limit: u64) -> bool {
        let mut more = Wanted { objects: self.objects, ids: HashSet::new(), bytes: 0 };
        let room = limit.saturating_sub(self.bytes);
        let mut is_new = |id: ObjectId| {
            let is_new = more.bytes <= room && !self.ids.contains(&id) && more.ids.insert(id);
            more.bytes += if is_new { self.objects.footprint(&id) } else { 0 };
            is_new
        };
        visit(self.objects, state, &mut is_new);
        let fits = more.bytes <= room;
        if fits {
            self.ids.extend(more.ids);
            self.bytes += more.bytes;
        }
        fits
    }
}

/// Gives `is_new` each object that a state refers to, and goes into those for which it returns true.
/// What a damaged object refers to cannot be found any more.
fn visit(objects: &Objects, id: ObjectId, is_new: &mut dyn FnMut(ObjectId) -> bool) {
    let Some(Ok(state)) = is_new(id).then(|| objects.get(Stored::<State>::at(id))) else { return };
    let roots = state.trees.iter().chain(&state.named).cloned().chain(state.git_files());
    let mut nodes = Vec::from_iter(roots.filter_map(|it| it.node));
    while let Some(node) = nodes.pop() {
        match node {
            Node::File(File { content: Content::Stored(id), .. }) => _ = is_new(id.object),
            Node::Folder(folder) if is_new(folder.entries.0) => {
                nodes.extend(
                    objects.get(folder.entries).into_iter().flatten().map(|(_, node)| node),
                );
            }
            _ => {}
        }
    }
    state.worktrees.iter().for_each(|it| _ = is_new(it.index.0));
    for history in &state.histories {
        is_new(history.refs.0);
        let mut next = history.pack;
        while let Some(Ok(pack)) = next.filter(|it| is_new(it.0)).map(|it| objects.get(it)) {
            is_new(pack.data);
            next = pack.earlier;
        }
    }
}

/// Removes, in every project, the snapshots that had expired by `then`.
pub fn expire(system: &System, then: Timestamp) -> Result<()> {
    let trim = |store: &Store<'_>| {
        if store.recorded()?.iter().all(|it| it.expires > then) {
            return Ok(());
        }
        let _lock = store.lock(Duration::from_secs(1))?;
        store.trim(&mut store.summary()?, Some(then))
    };
    // One store that fails does not keep the others from their turn.
    Store::all(system)?.iter().map(trim).collect::<Vec<_>>().into_iter().collect()
}

//! Taking back what agents changed, and leaving what a person did since.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::apply::Applied;
use crate::changes::Item;
use crate::error::{Result, SnapshotError};
use crate::plan::{Plan, Planner};
use crate::snapshot::{Occasion, Reason, Snapshot};
use crate::state::State;
use crate::store::Store;
use crate::take::{Extent, LONG_TIMEOUT};
use crate::turns::IdleSince;

pub struct Undo<'u> {
    pub store: &'u Store<'u>,
    /// The snapshot to go back to. Without one, the start of the last turn that changed something.
    pub since: Option<u64>,
    /// If there are any, only the files at or below these.
    pub only: &'u [PathBuf],
    pub idle_since: IdleSince<'u>,
}

/// What an undo would do.
pub struct Preview {
    pub since: Snapshot,
    pub plan: Plan,
    /// The host did not report the end of a turn, so its changes cannot all be told from the person's.
    pub is_open_ended: bool,
}

impl Undo<'_> {
    /// `None` if no turn has changed anything.
    pub fn preview(&self) -> Result<Option<Preview>> {
        let mut writer = self.store.writer(LONG_TIMEOUT)?;
        let all = self.store.snapshots()?;
        let since = match self.since {
            Some(number) => all
                .iter()
                .find(|it| it.number == number)
                .ok_or(SnapshotError::NoSuchSnapshot(number))?,
            None => match self.last_turn(&all, &writer.capture(&Extent::whole(), false)?.1)? {
                Some(turn) => turn,
                None => return Ok(None),
            },
        };
        let (_, now) = writer.capture(&self.extent(since, &all)?, false)?;
        let is_open_ended = self.spans_since(since, &all).any(Snapshot::is_open_ended);
        Ok(Some(Preview {
            since: since.clone(),
            plan: self.plan(since, &all, &now)?,
            is_open_ended,
        }))
    }

    /// Does what the preview showed, after a snapshot by which it can be undone in turn.
    pub fn apply(&self, preview: &Preview) -> Result<Applied> {
        let mut writer = self.store.writer(LONG_TIMEOUT)?;
        let (since, all) = (&preview.since, self.store.snapshots()?);
        let (id, now) = writer.capture(&self.extent(since, &all)?, true)?;
        let plan = self.plan(since, &all, &now)?;
        if !plan.does_the_same_as(&preview.plan) {
            return Err(SnapshotError::Outdated);
        }
        let words = format!("vetogate undo {}", since.number);
        writer.apply(&plan, (id, &now), Occasion { reason: Reason::Revert, words, session: None })
    }

    /// The prompt that led to the last change here, or else the last `undo` or `restore`.
    fn last_turn<'s>(&self, all: &'s [Snapshot], now: &State) -> Result<Option<&'s Snapshot>> {
        let is_here = |it: &&Snapshot| {
            let end = it.end.as_ref().map(|end| &end.worktree);
            it.worktree == self.store.worktree || end == Some(&self.store.worktree)
        };
        let mut starts = Vec::from_iter(all.iter().filter(is_here).filter(|it| it.begins_span()));
        // Of two sessions' turns, the one that began first may have ended last.
        starts.sort_by_key(|it| it.end.as_ref().map_or(it.made, |end| end.at));
        for start in starts.into_iter().rev() {
            let span = self.store.span(start, all, (now, self.idle_since))?;
            if span.changes.keys().all(Item::is_remote_ref) {
                continue;
            }
            let is_its_prompt = |it: &&Snapshot| {
                it.number <= start.number
                    && it.occasion.session == start.occasion.session
                    && it.reason() == Reason::Prompt
            };
            return Ok(Some(all.iter().rfind(is_its_prompt).unwrap_or(start)));
        }
        Ok(None)
    }

    /// The turns, calls and commands that had not ended at the time of a snapshot, newest first.
    fn spans_since<'s>(
        &self,
        since: &'s Snapshot,
        all: &'s [Snapshot],
    ) -> impl Iterator<Item = &'s Snapshot> {
        let is_same_session = |it: &&Snapshot| it.occasion.session == since.occasion.session;
        let around = all
            .iter()
            .filter(is_same_session)
            .rfind(|it| it.reason().begins_turn() && it.number < since.number);
        let is_within_turn = since.reason() == Reason::Interval || since.reason().is_call();
        let around = around
            .filter(|it| is_within_turn && it.end.as_ref().is_none_or(|end| end.at >= since.made));
        let worktree = self.store.worktree.clone();
        let counts = move |it: &&Snapshot| {
            let is_here = it.worktree == worktree || is_same_session(it);
            let was_cut_short = it.number == since.number && it.reason() == Reason::Revert;
            it.number >= since.number && (it.begins_span() || was_cut_short) && is_here
        };
        all.iter().rev().filter(counts).chain(around)
    }

    /// The project, and the files outside it that calls have changed since.
    fn extent(&self, since: &Snapshot, all: &[Snapshot]) -> Result<Extent> {
        let mut named = BTreeSet::new();
        for start in self.spans_since(since, all).filter(|it| !it.reason().begins_turn()) {
            let state = self.store.state(start.state)?;
            named.extend(
                state
                    .named
                    .iter()
                    .map(|it| it.path.clone())
                    .filter(|it| !self.store.is_inside(&state, it)),
            );
        }
        Ok(Extent { is_whole: true, named: named.into_iter().collect() })
    }

    fn plan(&self, since: &Snapshot, all: &[Snapshot], now: &State) -> Result<Plan> {
        let mut planner = Planner::new(&self.store.objects, now)?;
        let is_chosen = |item: &Item| {
            self.only.is_empty()
                || matches!(item, Item::File(path) if self.only.iter().any(|it| path.starts_with(it)))
        };
        for start in self.spans_since(since, all) {
            // Of the turn around the snapshot, only the rest is taken back.
            let rest = Snapshot { state: since.state, ..start.clone() };
            let start = if start.number < since.number { &rest } else { start };
            let span = self.store.span(start, all, (now, self.idle_since))?;
            for (item, change) in span.changes.into_iter().filter(|(item, _)| is_chosen(item)) {
                planner.revert(item, change)?;
            }
            planner.draws_on(span.before);
        }
        planner.finish()
    }
}

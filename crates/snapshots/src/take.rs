//! Taking a snapshot, and noting how things were left after it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use vetogate_sys::files::Keep;
use vetogate_sys::{Lock, Version};

use crate::capture::Capture;
use crate::error::Result;
use crate::numbers;
use crate::objects::ObjectId;
use crate::snapshot::{End, Occasion, Reason, Snapshot};
use crate::stamp::{self, Moment};
use crate::state::State;
use crate::store::{Store, Summary};

/// How long an agent is kept waiting for a snapshot.
pub const HOOK_TIMEOUT: Duration = Duration::from_secs(15);
/// The same for a person's command, or a process that nobody waits for.
pub const LONG_TIMEOUT: Duration = Duration::from_mins(30);

/// What a snapshot takes in.
#[derive(Debug, Clone, Default)]
pub struct Extent {
    /// The project, with all its worktrees.
    pub is_whole: bool,
    /// Files and folders anywhere.
    pub named: Vec<PathBuf>,
}

impl Extent {
    pub fn whole() -> Self {
        Self { is_whole: true, named: Vec::new() }
    }
}

/// A store, while its lock is held.
pub struct Writer<'s, 'a> {
    pub(crate) store: &'s Store<'a>,
    pub(crate) summary: Summary,
    pub(crate) deadline: Instant,
    _lock: Lock,
}

impl<'a> Store<'a> {
    /// From now on, what is written outlasts a power cut.
    pub(crate) fn durable(mut self) -> Self {
        self.objects.keep = Keep::Durably;
        self
    }

    pub fn writer(&self, timeout: Duration) -> Result<Writer<'_, 'a>> {
        let deadline = Instant::now() + timeout;
        let lock = self.lock(timeout)?;
        let mut summary = self.summary()?;
        if summary.used_bytes.is_none() && !self.objects.folder().exists() {
            summary.used_bytes = Some(0);
        }
        summary.project.clone_from(&self.project);
        Ok(Writer { store: self, summary, deadline, _lock: lock })
    }
}

impl Writer<'_, '_> {
    /// `None` for one at an interval, if nothing has changed.
    pub fn take(&mut self, occasion: Occasion, extent: &Extent) -> Result<Option<Snapshot>> {
        let earlier = self.summary.latest();
        let (id, _) = self.capture(extent, occasion.reason == Reason::SessionStart)?;
        if occasion.reason == Reason::Interval && earlier == Some(id) {
            return Ok(None);
        }
        self.record(occasion, id).map(Some)
    }

    /// Notes how what followed snapshot `number` has left the same files. Returns that snapshot.
    pub fn end(&mut self, number: u64, idle_since: Option<Moment>) -> Result<Option<Snapshot>> {
        let Some(mut snapshot) = self.store.snapshot(number)? else { return Ok(None) };
        let State { is_whole, named, .. } = self.store.state(snapshot.state)?;
        let extent = Extent { is_whole, named: named.into_iter().map(|it| it.path).collect() };
        let (state, _) = self.capture(&extent, false)?;
        let (at, worktree) = (self.store.system.now(), self.store.worktree.clone());
        snapshot.end = Some(End { at, worktree, state, idle_since });
        self.store.save(&snapshot)?;
        Ok(Some(snapshot))
    }

    /// Gives the end of a turn a number of its own.
    pub fn record_end(&mut self, turn: &Snapshot) -> Result<Option<Snapshot>> {
        let occasion =
            Occasion { reason: Reason::TurnEnd, words: String::new(), ..turn.occasion.clone() };
        turn.end.as_ref().map(|end| self.record(occasion, end.state)).transpose()
    }

    pub(crate) fn capture(&mut self, extent: &Extent, verifies: bool) -> Result<(ObjectId, State)> {
        let store = self.store;
        let earlier = self.summary.latest().and_then(|id| store.state(id).ok()).unwrap_or_default();
        let capture = Capture {
            system: store.system,
            objects: &store.objects,
            limits: store.limits(),
            project: store.project.as_deref().unwrap_or(Path::new("")),
            earlier: &earlier,
            last_began: self.summary.latest_began,
            began: stamp::now(),
            deadline: self.deadline,
            verifies,
        };
        let worktree = store.worktree.as_deref().filter(|_| extent.is_whole);
        let captured = capture
            .run(worktree, &extent.named)
            .and_then(|state| Ok((store.objects.put(&state)?.0, state)))
            .and_then(|it| Ok(store.objects.flush().map(|()| it)?));
        let whole = captured.as_ref().ok().filter(|(_, state)| state.is_whole);
        if let Some((id, _)) = whole {
            (self.summary.latest, self.summary.latest_began) =
                (Some(hex::encode(id)), capture.began);
        }
        // What a failed attempt has written takes room too.
        let added = store.objects.take_added_bytes();
        if added > 0 || whole.is_some() {
            self.summary.used_bytes = self.summary.used_bytes.map(|used| used + added);
            let saved = store.save_summary(&self.summary);
            return captured.and_then(|it| saved.map(|()| it));
        }
        captured
    }

    fn record(&mut self, occasion: Occasion, state: ObjectId) -> Result<Snapshot> {
        let snapshot = self.save(occasion, state)?;
        self.stay_in_budget().map(|()| snapshot)
    }

    pub(crate) fn save(&self, occasion: Occasion, state: ObjectId) -> Result<Snapshot> {
        let store = self.store;
        let made = store.system.now();
        let lasts = Duration::from_hours(24 * u64::from(store.retention().days));
        let mut number = numbers::next(store.system)?;
        // After a power cut the count may lag.
        while store.record_path(number).exists() {
            number = numbers::next(store.system)?;
        }
        let snapshot = Snapshot {
            version: Version,
            number,
            made,
            expires: made.checked_add(lasts).unwrap_or(Timestamp::MAX),
            occasion,
            worktree: store.worktree.clone(),
            state,
            end: None,
            is_thinned: false,
        };
        store.save(&snapshot).map(|()| snapshot)
    }

    fn stay_in_budget(&mut self) -> Result<()> {
        let limit = self.store.limits().store;
        if self.summary.used_bytes.is_none_or(|used| used > limit) {
            self.store.trim(&mut self.summary, None)?;
        }
        Ok(())
    }
}

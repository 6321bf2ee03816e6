//! The snapshots at the start of a session, at each prompt and at the end of each turn.

use std::path::Path;

use vetogate_snapshots::{
    Extent, HOOK_TIMEOUT, Moment, Occasion, Reason, Snapshot, SnapshotError, Store,
};
use vetogate_sys::{Clock, Version};
use vetogate_text::excerpt;

use super::{OpenTurn, notice, ticker};
use crate::{Caller, Session, TurnReport};

/// Looking at so many files after a call takes about half a millisecond.
const MOST_WATCHED: usize = 400;
const MOST_PROMPT_BYTES: usize = 200;

impl Caller<'_> {
    /// The store of the guarded project that holds `folder`.
    fn store_at(&self, folder: &Path) -> Option<Store<'_>> {
        let guarded = |folder: &Path| {
            Some(Store::at(self.system, folder))
                .filter(|it| it.policy.is_some() && it.worktree.is_some())
        };
        guarded(folder).or_else(|| guarded(&self.start()?))
    }

    pub(crate) fn occasion(&self, reason: Reason, words: String) -> Occasion {
        Occasion { reason, words, session: self.session_name() }
    }

    /// A failure is told at the first prompt, which tries again.
    pub(crate) fn save_at_start(&self, cwd: &Path) {
        let Some((session, store)) = self.session.as_ref().zip(self.store_at(cwd)) else { return };
        let occasion = self.occasion(Reason::SessionStart, String::new());
        let taken =
            store.writer(HOOK_TIMEOUT).and_then(|mut it| it.take(occasion, &Extent::whole()));
        if session.open_turn().is_none() {
            session.expect_turn();
        }
        self.keep_saving_after(session, &store, taken.as_ref().err());
    }

    /// A person, or the host itself, has given the agent a prompt. Returns what to tell the person.
    pub fn prompt(&self, cwd: &Path, text: &str) -> Option<String> {
        let session = self.session.as_ref()?;
        // A host does not report the end of a turn that was interrupted.
        let earlier = session.open_turn().and_then(|mut turn| {
            // A call that never returned may have taken any file, up to now.
            let idle_since = session.idle_since().unwrap_or_else(|| {
                turn.watched.clear();
                Clock::real().now().as_nanosecond() as Moment
            });
            self.end_turn(session, &turn, cwd, Some(idle_since))
        });
        session.take_expected_turn();
        let store = self.store_at(cwd)?;
        // A prompt may quote private text, and agents may list the snapshots.
        let is_private = store.policy.as_ref().is_some_and(|it| it.has_private_tier());
        let line = text.lines().map(str::trim).find(|line| !line.is_empty() && !is_private);
        let words = excerpt(line.unwrap_or_default(), MOST_PROMPT_BYTES);
        let news = self.begin_turn(session, &store, self.occasion(Reason::Prompt, words));
        earlier.map(|it| it.person).into_iter().chain(news).reduce(|all, part| all + "\n" + &part)
    }

    /// Begins a turn for a call that has come without a prompt.
    pub(super) fn resume_turn(&self, session: &Session, cwd: &Path) {
        if let Some(store) = self.store_at(cwd) {
            // Nobody can be told at a call. What is left out is told at the end of the turn.
            let occasion = self.occasion(Reason::Resumed, String::new());
            let _ = self.open(session, &store, occasion, false);
        }
    }

    fn begin_turn(
        &self,
        session: &Session,
        store: &Store<'_>,
        occasion: Occasion,
    ) -> Option<String> {
        self.open(session, store, occasion, true).unwrap_or_else(|error| {
            // The turn's first call tries again.
            session.expect_turn();
            Some(notice::of_failure(&error))
        })
    }

    fn open(
        &self,
        session: &Session,
        store: &Store<'_>,
        occasion: Occasion,
        can_tell: bool,
    ) -> Result<Option<String>, SnapshotError> {
        let open = || {
            let mut writer = store.writer(HOOK_TIMEOUT)?;
            let taken = writer.take(occasion, &Extent::whole())?;
            let Some((snapshot, (project, worktree))) =
                taken.zip(store.project.clone().zip(store.worktree.clone()))
            else {
                return Ok(None);
            };
            let mut watched = store.unsaved_files(&snapshot, MOST_WATCHED)?;
            watched.retain(|path| path.to_str().is_some());
            let (version, number) = (Version, snapshot.number);
            session.begin_turn(&OpenTurn {
                version,
                project,
                worktree,
                number,
                watched,
                gone: Vec::new(),
            })?;
            let omissions = if can_tell { writer.new_omissions(&snapshot)? } else { Vec::new() };
            Ok(notice::of_omissions(&omissions, store))
        };
        let opened = open();
        self.keep_saving_after(session, store, opened.as_ref().err());
        opened
    }

    fn keep_saving_after(
        &self,
        session: &Session,
        store: &Store<'_>,
        error: Option<&SnapshotError>,
    ) {
        let unfinished =
            store.worktree.as_deref().filter(|_| matches!(error, Some(SnapshotError::TimedOut)));
        ticker::start(self.system, session, &self.session_name().unwrap_or_default(), unfinished);
    }

    /// The host says that the turn is over.
    pub(crate) fn save_at_end(&self, cwd: &Path) -> Option<TurnReport> {
        let session = self.session.as_ref()?;
        let report = self.end_turn(session, &session.open_turn()?, cwd, None);
        session.expect_turn();
        report
    }

    fn end_turn(
        &self,
        session: &Session,
        turn: &OpenTurn,
        cwd: &Path,
        idle_since: Option<Moment>,
    ) -> Option<TurnReport> {
        let mut store = Store::at(self.system, &turn.project);
        // The agent may have moved into a worktree.
        let here =
            (cwd != turn.worktree).then(|| Store::at(self.system, cwd)).filter(|it| it.is(&store));
        store.worktree = here.and_then(|it| it.worktree).or(Some(turn.worktree.clone()));
        let end = || -> Result<Option<(Snapshot, Option<String>)>, SnapshotError> {
            let mut writer = store.writer(HOOK_TIMEOUT)?;
            let Some(ended) = writer.end(turn.number, idle_since)? else { return Ok(None) };
            let Some(last) = writer.record_end(&ended)? else { return Ok(None) };
            Ok(Some((ended, notice::of_omissions(&writer.new_omissions(&last)?, &store))))
        };
        let told = |person| Some(TurnReport { agent: None, person });
        let ended = end();
        // A turn whose end could not be saved stays open, and the next prompt ends it.
        match ended.as_ref().err() {
            None => session.forget_turn(),
            error => self.keep_saving_after(session, &store, error),
        }
        match ended {
            Ok(None) => None,
            Ok(Some((ended, omitted))) => {
                TurnReport::join(self.report_losses(&store, &ended, turn), omitted.and_then(told))
            }
            Err(error) => told(notice::of_failure(&error)),
        }
    }
}

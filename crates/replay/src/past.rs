//! Going through past calls on every core, in memory that does not grow with their number.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZero;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::{io, mem, thread};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::Serialize;
use vetogate_effects::Call;
use vetogate_gate::item;
use vetogate_policy::{Finding, Judgement};
use vetogate_sys::System;
use vetogate_text::excerpt;

use crate::facts::ReplayFacts;
use crate::transcripts::{self, PastCall};

const BATCH_CALLS: usize = 256;
const BATCH_BYTES: usize = 256 << 10;
/// After this many batches a worker drops its cache of the disk.
const BATCHES_PER_LOOK: usize = 32;
/// A forked session repeats the calls of its original. About this many are remembered.
const REMEMBERED: usize = 1 << 18;
const PROGRESS_CALLS: u64 = 10_000;
const STACK_BYTES: usize = 16 << 20;
const SHOWN_BYTES: usize = 160;

/// Which calls to go through.
#[derive(Default)]
pub struct CallSelection {
    /// Transcripts, and folders of them.
    pub sources: Vec<PathBuf>,
    /// Only the calls made in this folder, or by a session that started in it.
    pub folder: Option<PathBuf>,
    pub since: Option<Timestamp>,
    /// Called now and then during a long reading, and at its end.
    pub on_progress: Option<fn(ReadProgress)>,
}

#[derive(Clone, Copy)]
pub enum ReadProgress {
    CallsRead(u64),
    Finished,
}

/// How many transcripts were read, and what could not be.
#[derive(Default, Serialize)]
pub struct ReadSummary {
    /// Those with a call that was selected.
    pub transcripts: u64,
    /// Lines that were cut short, and calls that could not be understood.
    pub unreadable: u64,
    /// Each file that could not be read to its end, and why.
    pub skipped: Vec<String>,
}

/// Collects one worker's results.
pub trait Observer {
    type Found: Send;

    fn see(&mut self, replay_facts: &ReplayFacts<'_>, past: &PastCall, call: &Call) -> Result<()>;

    fn finish(self) -> Self::Found;
}

impl CallSelection {
    /// All that this user's clients have done in a folder.
    pub fn within(system: &System, folder: &Path) -> Self {
        let sources = transcripts::folders(system);
        Self { sources, folder: Some(folder.to_owned()), ..Self::default() }
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let is_recent = |file: &PathBuf| {
            let changed = || Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
            self.since.is_none_or(|since| changed().is_none_or(|time| time >= since))
        };
        self.sources.iter().flat_map(|source| transcripts::at(source)).filter(is_recent)
    }

    fn takes(&self, call: &PastCall) -> bool {
        let is_in = |folder| call.cwd.starts_with(folder) || call.start.starts_with(folder);
        self.folder.as_ref().is_none_or(is_in)
            && self.since.is_none_or(|since| call.moment.time >= since)
    }

    /// Hands over each call once.
    pub fn each(&self, mut visit: impl FnMut(PastCall) -> ControlFlow<()>) -> ReadSummary {
        let may_reach = |start: &Path| {
            self.folder.as_ref().is_none_or(|it| start.starts_with(it) || it.starts_with(start))
        };
        let (mut reading, mut seen) = (ReadSummary::default(), vec![0; REMEMBERED]);
        let mut flow = ControlFlow::Continue(());
        for file in self.files() {
            let mut has_calls = false;
            let read = transcripts::read(&file, may_reach, |call| {
                if self.takes(&call) && is_new(&call, &mut seen) {
                    (has_calls, flow) = (true, visit(call));
                }
                flow
            });
            reading.transcripts += u64::from(has_calls);
            match read {
                Ok(damaged) => reading.unreadable += damaged,
                Err(error) => reading.skipped.push(format!("{}: {error}", file.display())),
            }
            if flow.is_break() {
                break;
            }
        }
        reading
    }

    /// Shares the calls out among observers, one to a core.
    pub fn observe<O: Observer>(
        &self,
        system: &System,
        observer: impl Fn() -> Result<O> + Sync,
    ) -> Result<(ReadSummary, Vec<O::Found>)> {
        let workers = thread::available_parallelism().map_or(1, NonZero::get).min(8);
        let (sender, receiver) = sync_channel(workers);
        // Once the last worker has failed the channel closes, which stops the reading.
        let receiver = Arc::new(Mutex::new(receiver));
        thread::scope(|scope| {
            let start = |batches: Arc<_>| {
                let observer = &observer;
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, move || work(system, &batches, observer()?))
            };
            let workers: io::Result<Vec<_>> =
                vec![receiver; workers].into_iter().map(start).collect();
            let mut reading = self.send(sender);
            let mut all = Vec::new();
            for worker in workers? {
                let (unreadable, found) =
                    worker.join().map_err(|_| anyhow!("a worker crashed"))??;
                reading.unreadable += unreadable;
                all.push(found);
            }
            Ok((reading, all))
        })
    }

    fn send(&self, sender: SyncSender<Vec<PastCall>>) -> ReadSummary {
        let (mut batch, mut bytes, mut calls) = (Vec::new(), 0, 0_u64);
        let report = self.on_progress.unwrap_or(drop);
        let reading = self.each(|call| {
            (bytes, calls) = (bytes + call.input.get().len(), calls + 1);
            batch.push(call);
            if calls % PROGRESS_CALLS == 0 {
                report(ReadProgress::CallsRead(calls));
            }
            if batch.len() >= BATCH_CALLS || bytes >= BATCH_BYTES {
                bytes = 0;
                if sender.send(mem::take(&mut batch)).is_err() {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        });
        if calls >= PROGRESS_CALLS {
            report(ReadProgress::Finished);
        }
        let _ = sender.send(batch);
        reading
    }
}

fn is_new(call: &PastCall, seen: &mut [u64]) -> bool {
    let mut hasher = DefaultHasher::new();
    (call.host, &call.id, &call.cwd, call.input.get()).hash(&mut hasher);
    let hash = hasher.finish();
    seen.get_mut(hash as usize % REMEMBERED).is_none_or(|slot| mem::replace(slot, hash) != hash)
}

/// Returns also how many calls could not be understood.
fn work<O: Observer>(
    system: &System,
    batches: &Mutex<Receiver<Vec<PastCall>>>,
    mut observer: O,
) -> Result<(u64, O::Found)> {
    let (mut replay_facts, mut unreadable) = (ReplayFacts::new(system), 0);
    let next = || batches.lock().ok()?.recv().ok();
    for (batch, number) in std::iter::from_fn(next).zip(1_usize..) {
        for past in &batch {
            match past.call() {
                Some(call) => observer.see(&replay_facts, past, &call)?,
                None => unreadable += 1,
            }
        }
        if number % BATCHES_PER_LOOK == 0 {
            replay_facts = ReplayFacts::new(system);
        }
    }
    Ok((unreadable, observer.finish()))
}

impl PastCall {
    pub fn call(&self) -> Option<Call> {
        self.host.call(&self.tool, &self.input, &self.cwd).ok().filter(|it| it.cwd.is_absolute())
    }
}

/// The call as a report shows it: short, and without secrets or blocked text.
pub fn shown(call: &Call, judgements: &[&Judgement]) -> String {
    if judgements.iter().flat_map(|it| &it.findings).any(Finding::hides_call) {
        return format!("{}: (left out, since it may hold blocked text)", call.tool);
    }
    excerpt(&item(call), SHOWN_BYTES)
}

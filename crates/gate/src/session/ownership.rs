//! Which files hold only the agent's work, from a session's journal.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_effects::{Entry, Inquiry, MachineFacts, Selection};
use vetogate_sys::System;

use super::Session;
use super::journal::{Begin, End, Moment, Stamp};
use super::steps::Step;
use crate::disk::{Committed, DiskFacts, blob_of};

/// The after-tool hook starts a little after the tool has ended, so the tool started a little
/// earlier than its duration suggests.
const REPORTING_DELAY: Moment = 2_000_000_000;
/// A program in the background goes on writing these after its call has ended.
const OUTPUT_EXTENSIONS: [&str; 4] = ["err", "log", "out", "pid"];

type Period = RangeInclusive<Moment>;

#[derive(Default)]
pub struct Ownership {
    claims: BTreeMap<PathBuf, Claim>,
    /// When calls ran that may have made files without naming them.
    making: Vec<Period>,
    /// When formatters ran, and where.
    sweeps: Vec<(PathBuf, Period)>,
}

#[derive(Clone, Default)]
struct Claim {
    /// The files whose old contents went into this one. Each must have held no work of the user's.
    sources: Vec<Source>,
    /// How the agent last left the file, where the host reports the end of calls.
    left: Option<Stamp>,
}

#[derive(Clone, PartialEq)]
struct Source {
    path: PathBuf,
    /// It came to be while the agent ran a program.
    born: bool,
    /// What it held before each of the agent's edits. If `HEAD` has one of these, all that is
    /// uncommitted came after it.
    blobs: Rc<Vec<String>>,
}

impl Ownership {
    pub fn of(session: &Session) -> Self {
        Self::after(session.calls())
    }

    /// What all the sessions that named this file did, as if they had been one.
    pub fn across_sessions(system: &System, path: &Path) -> Self {
        let quoted = serde_json::to_string(path).unwrap_or_default();
        let sessions = Session::all(system).filter(|session| session.text().contains(&quoted));
        let mut calls: Vec<_> = sessions.flat_map(|session| session.calls()).collect();
        calls.sort_by_key(|(begin, _)| begin.at);
        Self::after(calls)
    }

    fn after(calls: Vec<(Box<Begin>, Option<End>)>) -> Self {
        let mut ownership = Self::default();
        for (begin, end) in calls {
            if begin.asked.is_some() && end.is_none() {
                continue;
            }
            // Without its duration, a call that was asked about spans the person's time to think.
            let timed = end.as_ref().filter(|end| begin.asked.is_none() || end.started.is_some());
            let period = timed.map(|end| {
                let started = end.started.unwrap_or(0).saturating_sub(REPORTING_DELAY);
                begin.at.max(started)..=end.at
            });
            ownership.making.extend(period.clone().filter(|_| begin.plan.may_make_files));
            begin.plan.steps.into_iter().for_each(|step| ownership.apply(step, period.as_ref()));
            for (path, stamp) in end.into_iter().flat_map(|end| end.left) {
                ownership.claims.entry(path).and_modify(|claim| claim.left = Some(stamp));
            }
        }
        ownership
    }

    fn apply(&mut self, step: Step, period: Option<&Period>) {
        match step {
            Step::Made(path) => drop(self.claims.insert(path, Claim::default())),
            Step::Found { path, stamp, blob } => {
                let mut claim = self.claim_on(&path, stamp);
                // With the old claim gone, its blobs are added to and not copied.
                self.claims.remove(&path);
                let itself = claim.sources.iter_mut().find(|source| source.path == path);
                itself
                    .into_iter()
                    .for_each(|source| Rc::make_mut(&mut source.blobs).extend(blob.clone()));
                self.claims.insert(path, Claim { left: None, ..claim });
            }
            Step::Carried { from, to } => self.carry(from, to),
            Step::Swept(folder) => self.sweeps.extend(period.map(|it| (folder, it.clone()))),
            Step::Removed(path) => self.forget(&path),
        }
    }

    fn carry(&mut self, from: PathBuf, to: PathBuf) {
        let carried = match self.claims.get(&from) {
            Some(claim) => claim.sources.clone(),
            None => vec![Source { path: from, born: false, blobs: Rc::default() }],
        };
        let sources = &mut self.claims.entry(to).or_default().sources;
        sources.retain(|source| !carried.contains(source));
        sources.extend(carried);
    }

    fn forget(&mut self, folder: &Path) {
        let from_there = self.claims.range(folder.to_owned()..).map(|(path, _)| path.clone());
        for path in from_there.take_while(|path| path.starts_with(folder)).collect::<Vec<_>>() {
            self.claims.remove(&path);
        }
    }

    /// The claim on a file that now looks like `stamp`. One that someone else has changed since
    /// the agent left it starts afresh.
    fn claim_on(&self, path: &Path, stamp: Stamp) -> Claim {
        let is_output =
            path.extension().is_some_and(|it| OUTPUT_EXTENSIONS.iter().any(|end| it == *end));
        let by_program = is_output || self.was_making(stamp.modified);
        let swept = |(folder, period): &(PathBuf, Period)| {
            path.starts_with(folder) && period.contains(&stamp.modified)
        };
        let by_formatter = self.sweeps.iter().any(swept);
        let born = match self.claims.get(path) {
            Some(claim) => {
                let as_left =
                    claim.left.is_none_or(|left| left == stamp || stamp.modified < left.modified);
                // A person may well edit their source while the agent's tests run.
                let is_made = claim.sources.iter().all(|source| source.born);
                if as_left || by_formatter || (is_made && by_program) {
                    return claim.clone();
                }
                false
            }
            None => self.was_making(stamp.born) && (by_program || by_formatter),
        };
        Claim {
            sources: vec![Source { path: path.to_owned(), born, blobs: Rc::default() }],
            left: None,
        }
    }

    fn was_making(&self, moment: Moment) -> bool {
        self.making.iter().any(|period| period.contains(&moment))
    }

    /// Whether the agent made the file, and nobody else's work has gone into it.
    pub fn created(&self, path: &Path) -> bool {
        self.claim_on(path, Stamp::of(path)).sources.iter().all(|source| source.born)
    }

    /// Whether the file, or every file in the folder, is the agent's.
    pub fn covers(&self, path: &Path, facts: &DiskFacts<'_>) -> bool {
        match facts.entry(path) {
            Err(_) => false,
            Ok(None) => self.claims.get(path).is_some_and(|claim| claim.holds(facts)),
            Ok(Some(Entry::Folder)) => self.covers_folder(path, facts),
            Ok(Some(_)) => self.claim_on(path, Stamp::of(path)).holds(facts),
        }
    }

    fn covers_folder(&self, folder: &Path, facts: &DiskFacts<'_>) -> bool {
        let (all, mut any) = (std::cell::Cell::new(true), false);
        let visit = |file: PathBuf, _| {
            any = true;
            all.set(all.get() && self.covers(&file, facts));
        };
        let inquiry = Inquiry::of_machine(facts);
        let walked = Selection::below(folder).walk(&inquiry, |_| all.get(), visit).is_ok()
            && !inquiry.has_unknowns();
        let made = || self.claims.contains_key(folder) || self.was_making(Stamp::of(folder).born);
        walked && all.get() && (any || made())
    }
}

impl Claim {
    fn holds(&self, facts: &DiskFacts<'_>) -> bool {
        self.sources.iter().all(|source| source.held_no_work(facts))
    }
}

impl Source {
    fn held_no_work(&self, facts: &DiskFacts<'_>) -> bool {
        if !self.born && self.blobs.is_empty() {
            return false;
        }
        match facts.committed(&self.path) {
            // An editor that saves by renaming gives a tracked file a new birth too.
            Ok(Committed::Nothing) => self.born,
            Ok(Committed::Blob(blob)) => self.blobs.contains(&blob),
            Ok(Committed::Unchanged) => {
                self.born || blob_of(&self.path, facts).is_some_and(|it| self.blobs.contains(&it))
            }
            Err(_) => false,
        }
    }
}

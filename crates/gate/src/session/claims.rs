//! What a session's calls add up to: for each file, whose work has gone into it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::lines::{Begin, End, Moment, Stamp, Step};
use super::past::{Held, Past};
use super::periods::{Period, Periods};
use crate::disk::{Committed, DiskFacts, blob_of};

/// The after-tool hook starts a little after the tool has ended, so the tool started a little
/// earlier than its duration suggests.
const REPORTING_DELAY: Moment = 2_000_000_000;
/// A program in the background goes on writing these after its call has ended.
const OUTPUT_EXTENSIONS: [&str; 4] = ["err", "log", "out", "pid"];

#[derive(Default)]
pub struct Claims {
    /// Only the files at and below these are followed.
    pub roots: Vec<PathBuf>,
    /// The other files whose contents went into those. Unless this is empty, the claims are wrong.
    pub sources_elsewhere: BTreeSet<PathBuf>,
    claims: BTreeMap<PathBuf, Claim>,
    /// When calls ran that may have made files without naming them.
    making: Periods,
    /// When formatters ran, by their folders.
    sweeps: BTreeMap<PathBuf, Periods>,
}

#[derive(Clone, Default)]
struct Claim {
    /// The files whose old contents went into this one. Each must have held no work of the user's.
    sources: Vec<Source>,
    /// How the agent last left the file. Whatever is older counts as its work too.
    left: Option<Stamp>,
}

#[derive(Clone, PartialEq)]
struct Source {
    path: PathBuf,
    /// Its birth time, if the agent was running a program then.
    born: Option<Moment>,
    /// What it held before each of the agent's edits. If `HEAD` has one of these, all that is
    /// uncommitted came after it.
    blobs: Rc<Vec<String>>,
}

impl Claims {
    pub fn below(roots: Vec<PathBuf>) -> Self {
        Self { roots, ..Self::default() }
    }

    pub fn takes_in(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    pub fn apply(&mut self, begin: Begin, end: Option<End>) {
        if begin.asked.is_some() && end.is_none() {
            return;
        }
        // Without its duration, a call that was asked about spans the person's time to think.
        let timed = end.as_ref().filter(|end| begin.asked.is_none() || end.started.is_some());
        let period = timed.map(|end| {
            let started = end.started.unwrap_or(0).saturating_sub(REPORTING_DELAY);
            begin.at.max(started)..=end.at
        });
        if let Some(period) = period.clone().filter(|_| begin.plan.may_make_files) {
            self.making.add(period);
        }
        let left = match end {
            Some(end) => Vec::from_iter(end.left),
            // The client's own prompt may have refused it, so a later change may be the person's.
            None => {
                let soon = Stamp { modified: begin.at + REPORTING_DELAY, ..Stamp::default() };
                let written = begin.plan.steps.iter().filter_map(Step::written);
                written.map(|path| (path.to_owned(), soon)).collect()
            }
        };
        begin.plan.steps.into_iter().for_each(|step| self.step(step, period.as_ref()));
        for (path, stamp) in left {
            self.claims.entry(path).and_modify(|claim| claim.left = Some(stamp));
        }
    }

    fn step(&mut self, step: Step, period: Option<&Period>) {
        match step {
            Step::Made(path) | Step::Found { path, .. } | Step::Carried { to: path, .. }
                if !self.takes_in(&path) => {}
            Step::Carried { from, .. } if !self.takes_in(&from) => {
                self.sources_elsewhere.extend([from])
            }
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
            Step::Swept(folder) => period
                .into_iter()
                .for_each(|it| self.sweeps.entry(folder.clone()).or_default().add(it.clone())),
            Step::Removed(path) => self.forget(&path),
            Step::Moved { .. } => {}
        }
    }

    fn carry(&mut self, from: PathBuf, to: PathBuf) {
        let carried = match self.claims.get(&from) {
            Some(claim) => claim.sources.clone(),
            None => vec![Source { path: from, born: None, blobs: Rc::default() }],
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
        let by_program = is_output || self.making.contains(stamp.modified);
        let by_formatter = self.was_swept(path, stamp.modified);
        let born = match self.claims.get(path) {
            Some(claim) => {
                let as_left =
                    claim.left.is_none_or(|left| left == stamp || stamp.modified < left.modified);
                // A person may well edit their source while the agent's tests run.
                if as_left || by_formatter || (claim.may_be_made() && by_program) {
                    return claim.clone();
                }
                false
            }
            None => self.making.contains(stamp.born) && (by_program || by_formatter),
        };
        let born = born.then_some(stamp.born);
        Claim {
            sources: vec![Source { path: path.to_owned(), born, blobs: Rc::default() }],
            left: None,
        }
    }

    fn was_swept(&self, path: &Path, moment: Moment) -> bool {
        let mut sweeps = path.ancestors().filter_map(|folder| self.sweeps.get(folder));
        sweeps.any(|periods| periods.contains(moment))
    }

    /// Whether the agent made the file, and nobody else's work has gone into it.
    pub fn created(&self, path: &Path, past: &dyn Past) -> bool {
        let claim = self.claim_on(path, Stamp::of(path));
        claim.may_be_made() && claim.sources.iter().all(|source| self.made(source, past))
    }

    /// Whether a file holds, or held, no work but the agent's.
    pub fn cover(&self, path: &Path, exists: bool, facts: &DiskFacts<'_>, past: &dyn Past) -> bool {
        let holds =
            |claim: &Claim| claim.sources.iter().all(|it| self.held_no_work(it, facts, past));
        match exists {
            true => holds(&self.claim_on(path, Stamp::of(path))),
            false => self.claims.get(path).is_some_and(holds),
        }
    }

    pub fn made_folder(&self, folder: &Path) -> bool {
        self.claims.contains_key(folder) || self.making.contains(Stamp::of(folder).born)
    }

    /// Whether one of the agent's programs made the file, and did not just save it anew.
    fn made(&self, Source { path, born, .. }: &Source, past: &dyn Past) -> bool {
        let Some(mut moment) = *born else { return false };
        loop {
            match past.before(path, moment) {
                Held::Nothing => return true,
                Held::NoSnapshot => return !self.was_swept(path, moment),
                // What was there may be the output of an earlier run.
                Held::File(changed) if changed < moment && self.making.contains(changed) => {
                    moment = changed;
                }
                Held::File(_) | Held::Unreadable => return false,
            }
        }
    }

    fn held_no_work(&self, source: &Source, facts: &DiskFacts<'_>, past: &dyn Past) -> bool {
        let Source { path, born, blobs } = source;
        if born.is_none() && blobs.is_empty() {
            return false;
        }
        match facts.committed(path) {
            Ok(Committed::Nothing) => self.made(source, past),
            Ok(Committed::Blob(blob)) => blobs.contains(&blob),
            Ok(Committed::Unchanged) => {
                born.is_some() || blob_of(path, facts).is_some_and(|it| blobs.contains(&it))
            }
            Err(_) => false,
        }
    }
}

impl Claim {
    /// As far as the journal tells, without a look at the snapshots.
    fn may_be_made(&self) -> bool {
        self.sources.iter().all(|source| source.born.is_some())
    }
}

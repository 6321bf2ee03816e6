//! What a call would destroy, and whether a copy of it can be kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use vetogate_effects::{Call, Content, EffectKind, FileState, Inquiry, OperationKind};
use vetogate_policy::sections::restore::Retention;
use vetogate_policy::{Finding, Policy};
use vetogate_sys::{FileError, files};

use super::history::History;
use super::{Backup, make_room, most_bytes};
use crate::{CallFacts, Evaluation};

const MOST_FILES: usize = 50_000;

pub(crate) struct AtRisk<'a> {
    facts: &'a CallFacts<'a>,
    project: Option<&'a Path>,
    retention: Retention,
    files: BTreeSet<PathBuf>,
    /// With the pack of its objects.
    history: Vec<(History, Vec<u8>)>,
    bytes: u64,
    /// What is lost with no copy, in words.
    beyond: BTreeSet<String>,
}

impl<'a> AtRisk<'a> {
    /// Only the drafts that the call revises.
    pub fn of_drafts(evaluation: &'a Evaluation, facts: &'a CallFacts<'a>) -> Self {
        let mut at_risk = Self {
            facts,
            project: evaluation.project.as_deref(),
            retention: evaluation.accepted.as_ref().unwrap_or(&Policy::default()).retention(),
            files: BTreeSet::new(),
            history: Vec::new(),
            bytes: 0,
            beyond: BTreeSet::new(),
        };
        at_risk.add(evaluation.judgement.revised_drafts.clone());
        at_risk
    }

    pub fn of(call: &Call, evaluation: &'a Evaluation, facts: &'a CallFacts<'a>) -> Self {
        let mut at_risk = Self::of_drafts(evaluation, facts);
        let (mut destroyed, mut discarded) = (BTreeSet::new(), BTreeSet::new());
        let (mut acts, mut folders) = (Vec::new(), BTreeSet::new());
        for effect in evaluation.effects.iter() {
            match &effect.kind {
                EffectKind::Write { target, reach, content: Content::Whole(_) }
                | EffectKind::Delete { target, reach }
                    if !reach.saved =>
                {
                    destroyed.insert(target.path.clone());
                }
                EffectKind::Discard(paths) => discarded.extend(paths.iter().cloned()),
                EffectKind::Operation(operation)
                    if matches!(
                        operation.kind,
                        OperationKind::DropStash | OperationKind::DropCommits
                    ) =>
                {
                    acts.push(operation.kind);
                    folders.extend(effect.origin.folder.as_deref().map(PathBuf::from));
                }
                EffectKind::Operation(operation) if operation.kind == OperationKind::DropVolume => {
                    at_risk.beyond.insert("the volume".to_owned());
                }
                _ => {}
            }
        }
        destroyed.extend(discarded.iter().cloned());
        let objected_to = evaluation.objected_to_among(&destroyed, &call.cwd, facts);
        let anything_is_lost = !objected_to.is_empty();
        at_risk.add(objected_to);
        // What the agent made itself draws no objection, yet goes with the rest.
        discarded.retain(|path| {
            anything_is_lost && facts.state_of(path) != Ok(Some(FileState::Ignored))
        });
        let is_staged = |path: &&PathBuf| {
            matches!(facts.state_of(path), Ok(Some(FileState::Tracked { staged: true, .. })))
        };
        let staged: BTreeSet<_> = discarded.iter().filter(is_staged).cloned().collect();
        at_risk.add(discarded);
        let inquiry = Inquiry::new(facts);
        let repositories = folders.iter().chain(&staged).filter_map(|it| inquiry.repository(it));
        for root in repositories.map(|it| it.root).collect::<BTreeSet<_>>() {
            at_risk.add_history(&root, &acts, &staged);
        }
        // A promise that all is kept would be false if the call discards what git could not list.
        let is_unknown = |it: &Finding| it.rule == OperationKind::Unknown.id();
        if inquiry.has_unknowns()
            || (at_risk.has_any() && evaluation.judgement.findings.iter().any(is_unknown))
        {
            at_risk.beyond.insert("what could not be found out".to_owned());
        }
        at_risk
    }

    fn has_room_for(&mut self, bytes: u64, name: impl Fn() -> String) -> bool {
        let fits =
            self.bytes + bytes <= most_bytes(self.retention) && self.files.len() < MOST_FILES;
        match fits {
            true => self.bytes += bytes,
            false => drop(self.beyond.insert(name())),
        }
        fits
    }

    /// Small files go first, so that one huge file does not crowd out the rest.
    fn add(&mut self, mut ahead: BTreeSet<PathBuf>) {
        let (mut found, project) = (Vec::new(), self.project);
        let name = |path: &Path| {
            let inside = project.and_then(|root| path.strip_prefix(root).ok());
            inside.unwrap_or(path).to_string_lossy().into_owned()
        };
        while let Some(path) = ahead.pop_first() {
            let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
            if metadata.is_dir() {
                match files::children(&path) {
                    Ok(inside) if found.len() + ahead.len() < MOST_FILES => ahead.extend(inside),
                    _ => drop(self.beyond.insert(name(&path))),
                }
            } else if metadata.is_symlink() || metadata.is_file() && files::read(&path, 0).is_ok() {
                found.push((metadata.len(), path));
            } else if metadata.is_file() {
                self.beyond.insert(name(&path));
            }
        }
        found.sort();
        for (bytes, path) in found {
            if !self.files.contains(&path) && self.has_room_for(bytes, || name(&path)) {
                self.files.insert(path);
            }
        }
    }

    fn add_history(&mut self, root: &Path, acts: &[OperationKind], staged: &BTreeSet<PathBuf>) {
        let name = || "what only git holds".to_owned();
        match History::take(self.facts, root, acts, staged) {
            Some((history, _)) if history.names().next().is_none() => {}
            Some((history, pack)) if self.has_room_for(pack.len() as u64, name) => {
                self.history.push((history, pack));
            }
            _ => drop(self.beyond.insert(name())),
        }
    }

    fn is_whole(&self) -> bool {
        self.beyond.is_empty()
    }

    fn has_any(&self) -> bool {
        !self.files.is_empty() || !self.history.is_empty()
    }

    /// What a person is told before they say yes. `None` if the call destroys no local work.
    pub fn promise(&self) -> Option<String> {
        const MOST_NAMED: usize = 5;
        let Retention { megabytes, days } = self.retention;
        let kept = format!("is kept for {days} days, and `vetogate restore` brings it back.");
        if self.is_whole() {
            return self.has_any().then(|| format!("A copy of what would be lost {kept}"));
        }
        let named: Vec<_> = self.beyond.iter().take(MOST_NAMED).map(String::as_str).collect();
        let more = if self.beyond.len() > MOST_NAMED { " and more" } else { "" };
        let rest = if self.has_any() { format!(" The rest {kept}") } else { String::new() };
        Some(format!(
            "No copy can be kept of {}{more}: a copy holds up to {megabytes} MB of readable files.{rest}",
            named.join(", ")
        ))
    }

    /// Gives the copy's number, if there was anything to keep.
    pub fn keep(&self, call: &str) -> Result<Option<u64>, FileError> {
        if !self.has_any() {
            return Ok(None);
        }
        let (system, about) = (self.facts.system, (self.project, call));
        let copy = Backup::store(system, self.retention, about, self.files.iter(), &self.history)?;
        make_room(system, self.project, self.retention);
        Ok(Some(copy.number))
    }
}

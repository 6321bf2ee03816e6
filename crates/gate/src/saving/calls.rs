//! The snapshots around a single call.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use vetogate_effects::{Call, Content, Effect, EffectKind, Entry, MachineFacts, ToolInput};
use vetogate_policy::is_tool_made_folder;
use vetogate_snapshots::{Extent, HOOK_TIMEOUT, Reason, SnapshotError, Store};
use vetogate_text::excerpt;

use super::open_turn::Gone;
use crate::call_names::item;
use crate::disk::on_disk;
use crate::session::{Begin, Step};
use crate::{CallFacts, Caller, Evaluation};

const MOST_CALL_BYTES: usize = 4096;

impl Caller<'_> {
    /// Call this before any call runs, and before any snapshot for it.
    pub(crate) fn enter_turn(&self, call: &Call) {
        if let Some(session) = self.session.as_ref().filter(|_| may_write(call))
            && !session.note_call_begins()
            && session.take_expected_turn()
        {
            self.resume_turn(session, &call.cwd);
            session.note_call_begins();
        }
    }

    /// Saves what a call that nobody is asked about may destroy, where no snapshot has it yet.
    /// Returns the snapshot's number, if the call's end has to be noted in it.
    pub(crate) fn save_before_passing(
        &self,
        call: &Call,
        evaluation: &Evaluation,
        facts: &CallFacts<'_>,
    ) -> Result<Option<u64>, SnapshotError> {
        if evaluation.accepted.is_none() || !may_write(call) {
            return Ok(None);
        }
        let drafts = &evaluation.judgement.revised_drafts;
        let mut named: BTreeSet<_> =
            outside_files(evaluation, facts).chain(drafts.iter().cloned()).collect();
        let has_end = !named.is_empty();
        let written = self
            .session
            .as_ref()
            .filter(|_| may_destroy(call, evaluation))
            .map(|it| (it, it.written()));
        if let Some((session, paths)) =
            written.filter(|(_, paths)| is_at_risk(paths, call, evaluation))
        {
            session.forget_written();
            named.extend(
                paths
                    .into_iter()
                    .filter(|path| !path.is_dir() && !evaluation.is_scratch(path, facts)),
            );
        }
        // A file may be taken for the agent's own only because a copy is kept.
        let mut is_whole = false;
        for (path, is_folder) in self.unsaved_targets(evaluation, facts) {
            is_whole |= is_folder;
            named.extend((!is_folder).then(|| path.to_owned()));
        }
        if named.is_empty() && !is_whole {
            return Ok(None);
        }
        let store = Store::at(self.system, evaluation.project.as_deref().unwrap_or(&call.cwd));
        let occasion = self.occasion(Reason::Call, self.words_for(call));
        let extent = Extent { is_whole, named: named.into_iter().collect() };
        match store.writer(HOOK_TIMEOUT).and_then(|mut it| it.take(occasion, &extent)) {
            Ok(taken) => Ok(taken.filter(|_| has_end).map(|it| it.number)),
            // A draft may be rewritten only because a copy is kept.
            Err(error) if !drafts.is_empty() => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// What the call does away with in the project, where that may be newer than the turn's
    /// snapshot. Each comes with whether it is a folder.
    fn unsaved_targets<'e>(
        &self,
        evaluation: &'e Evaluation,
        facts: &CallFacts<'_>,
    ) -> Vec<(&'e Path, bool)> {
        let (Some(session), Some(project), Some(policy)) =
            (&self.session, &evaluation.project, &evaluation.accepted)
        else {
            return Vec::new();
        };
        let discarded = evaluation.effects.iter().flat_map(|effect| match &effect.kind {
            EffectKind::Discard(paths) => &paths[..],
            _ => &[],
        });
        let targets =
            evaluation.effects.iter().filter_map(replaced).chain(discarded.map(|it| &**it));
        let mut targets = targets.peekable();
        let Some(is_new) = targets.peek().and_then(|_| session.newness_in_turn()) else {
            return Vec::new();
        };
        let unsaved = |path: &'e Path| {
            // The analysis has seen that most copies go to where nothing is.
            (facts.entry(path) != Ok(None)).then_some(())?;
            let (name, metadata) =
                (path.strip_prefix(project).ok()?, fs::symlink_metadata(path).ok()?);
            let is_work = match metadata.is_dir() {
                true => !is_tool_made_folder(name),
                false => is_new(&metadata) && !policy.holds_tool_output(name),
            };
            (is_work && !evaluation.is_scratch(path, facts)).then_some((path, metadata.is_dir()))
        };
        targets.filter_map(unsaved).collect()
    }

    /// Notes how a call has left things. `begun` is its line in the journal, if it has one.
    pub(crate) fn note_after_call(&self, call: &Call, begun: Option<&Begin>) {
        let Some(session) = self.session.as_ref().filter(|_| may_write(call)) else { return };
        if let Some(number) = begun.and_then(|it| it.copy) {
            // Without the end, fewer files count as safe to replace.
            let _ = self.end_snapshot(call, number);
        }
        let steps = || begun.iter().flat_map(|it| &it.plan.steps);
        if !session.note_call_ends() {
            return;
        }
        session.note_written(steps().filter_map(Step::written));
        let is_edit = matches!(call.tool_input, ToolInput::Write { .. });
        let Some(mut turn) = session.open_turn().filter(|_| !is_edit) else { return };
        let is_there = |path: &PathBuf| fs::symlink_metadata(path).is_ok_and(|it| it.len() > 0);
        let paths: Vec<_> = turn.watched.extract_if(.., |path| !is_there(path)).collect();
        if paths.is_empty() {
            return;
        }
        let below = |is_meant: &dyn Fn(&Step) -> Option<&Path>| -> Vec<PathBuf> {
            let named = Vec::from_iter(steps().filter_map(is_meant));
            paths
                .iter()
                .filter(|path| named.iter().any(|it| path.starts_with(it)))
                .cloned()
                .collect()
        };
        let moved = below(&|step| match step {
            Step::Moved { from, to } | Step::Carried { from, to } if to.exists() => Some(from),
            _ => None,
        });
        let removed = below(&|step| if let Step::Removed(path) = step { Some(path) } else { None });
        turn.gone.push(Gone { call: self.words_for(call), paths, moved, removed });
        // Without the note, the loss is told without its call.
        let _ = session.update_turn(&turn);
    }

    fn end_snapshot(&self, call: &Call, number: u64) -> Result<(), SnapshotError> {
        let near = [Some(call.cwd.clone()), self.start()].into_iter().flatten();
        let near = near.map(|folder| Store::at(self.system, &folder));
        let far = std::iter::once_with(|| Store::all(self.system).unwrap_or_default()).flatten();
        let holder = near.chain(far).find(|it| it.snapshot(number).is_ok_and(|it| it.is_some()));
        holder.map_or(Ok(()), |it| it.writer(HOOK_TIMEOUT)?.end(number, None).map(drop))
    }

    /// Any agent may list the snapshots, and a tainted one's call may quote a private file.
    pub(super) fn words_for(&self, call: &Call) -> String {
        match self.session.as_ref().is_some_and(|it| it.is_tainted(self.system)) {
            true => format!("{}: (private)", call.tool),
            false => excerpt(&item(call), MOST_CALL_BYTES),
        }
    }
}

fn may_write(call: &Call) -> bool {
    !matches!(
        call.tool_input,
        ToolInput::Read { .. }
            | ToolInput::Search { .. }
            | ToolInput::Fetch { .. }
            | ToolInput::Inert
    )
}

/// The path of a file whose present contents an effect does away with.
fn replaced(effect: &Effect) -> Option<&Path> {
    match &effect.kind {
        EffectKind::Write { target, content: Content::Whole(_) | Content::Edited, .. }
        | EffectKind::Delete { target, .. } => Some(target.known_part().unwrap_or(Path::new("/"))),
        _ => None,
    }
}

fn may_destroy(call: &Call, evaluation: &Evaluation) -> bool {
    is_unforeseeable(call, evaluation) || evaluation.effects.iter().any(|it| replaced(it).is_some())
}

fn is_unforeseeable(call: &Call, evaluation: &Evaluation) -> bool {
    evaluation.is_opaque(call)
        || evaluation.effects.iter().any(|it| matches!(it.kind, EffectKind::Discard(_)))
}

fn is_at_risk(written: &[PathBuf], call: &Call, evaluation: &Evaluation) -> bool {
    let targets = BTreeSet::from_iter(evaluation.effects.iter().filter_map(replaced));
    let is_target = |path: &PathBuf| path.ancestors().any(|it| targets.contains(it));
    (!written.is_empty() && is_unforeseeable(call, evaluation)) || written.iter().any(is_target)
}

/// What the call changes outside the project, less scratch files and whole folders that it only
/// writes into.
pub(super) fn outside_files<'e>(
    evaluation: &'e Evaluation,
    facts: &'e CallFacts<'_>,
) -> impl Iterator<Item = PathBuf> + 'e {
    let changed = evaluation.effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Write { content: Content::Touched | Content::Permissions, .. } => None,
        EffectKind::Write { target, .. } => Some((target, false)),
        EffectKind::Delete { target, .. } => Some((target, true)),
        _ => None,
    });
    let is_inside =
        |path: &Path| evaluation.project.as_ref().is_some_and(|root| path.starts_with(root));
    let is_work = move |path: &Path, is_removed: bool| match facts.entry(path) {
        Ok(None | Some(Entry::File)) => {
            !path.starts_with("/dev") && !evaluation.is_scratch(path, facts)
        }
        Ok(Some(_)) => is_removed && !evaluation.is_scratch(path, facts),
        Err(_) => false,
    };
    changed
        .filter(move |(it, is_removed)| {
            it.is_exact() && !is_inside(&it.path) && is_work(&it.path, *is_removed)
        })
        .map(|(target, _)| on_disk(&target.path).into_owned())
}

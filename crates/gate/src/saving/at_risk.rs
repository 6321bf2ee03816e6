//! What a call that a person is asked about would destroy, and what of that a snapshot can keep.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use vetogate_effects::{Call, Content, Effect, EffectKind, OperationKind};
use vetogate_policy::Policy;
use vetogate_policy::sections::restore::Retention;
use vetogate_snapshots::{
    Extent, HOOK_TIMEOUT, Limits, Reason, SnapshotError, Store, is_tool_folder, unpushed_bytes,
};
use vetogate_sys::files;
use vetogate_text::some_of;

use super::calls::outside_files;
use crate::disk::on_disk;
use crate::{CallFacts, Caller, Evaluation};

const MOST_FILES: usize = 50_000;
const MOST_NAMED: usize = 5;

pub(crate) struct AtRisk<'a> {
    call: &'a Call,
    facts: &'a CallFacts<'a>,
    project: Option<&'a Path>,
    retention: Retention,
    /// The files and folders that the snapshot must hold.
    named: BTreeSet<PathBuf>,
    /// The call changes something on this machine, so a snapshot is worth taking.
    is_local: bool,
    /// All that it destroys is among the named files, and none of it is git's.
    is_all_named: bool,
    /// Some work would be lost, and is kept.
    keeps_work: bool,
    /// It destroys files that cannot be listed beforehand.
    has_unlisted: bool,
    files: usize,
    bytes: u64,
    /// What is lost with no copy, in words.
    beyond: BTreeSet<String>,
}

impl<'a> AtRisk<'a> {
    pub fn of(call: &'a Call, evaluation: &'a Evaluation, facts: &'a CallFacts<'a>) -> Self {
        let mut at_risk = Self {
            call,
            facts,
            project: evaluation.project.as_deref(),
            retention: evaluation.accepted.as_ref().unwrap_or(&Policy::default()).retention(),
            named: BTreeSet::new(),
            is_local: evaluation.is_opaque(call)
                && evaluation.objections().any(|it| is_about_work(&it.rule)),
            is_all_named: !evaluation.is_opaque(call),
            keeps_work: false,
            has_unlisted: false,
            files: 0,
            bytes: 0,
            beyond: BTreeSet::new(),
        };
        let (mut destroyed, mut repositories) = (BTreeSet::new(), BTreeSet::new());
        let mut lost = evaluation.judgement.revised_drafts.clone();
        for effect in evaluation.effects.iter() {
            match &effect.kind {
                EffectKind::Write {
                    content: Content::Touched | Content::Permissions | Content::Appended(_),
                    ..
                } => {}
                EffectKind::Write { target, reach, .. } | EffectKind::Delete { target, reach }
                    if !reach.saved =>
                {
                    at_risk.has_unlisted |= !target.is_exact();
                    destroyed.insert(target.path.clone());
                }
                EffectKind::Discard(paths) => {
                    at_risk.is_all_named = false;
                    destroyed.extend(paths.iter().cloned());
                }
                EffectKind::Operation(operation) => match operation.kind {
                    OperationKind::DropVolume => {
                        at_risk.beyond.insert("the volume".to_owned());
                    }
                    OperationKind::Restore => {}
                    OperationKind::Database if operation.host.is_none() => {
                        let file = operation
                            .target
                            .as_ref()
                            .map(|it| files::resolved(&folder_of(effect, call).join(it)));
                        lost.extend(file.filter(|it| it.is_file()));
                    }
                    kind if is_about_work(kind.id()) => {
                        repositories.insert(folder_of(effect, call));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        at_risk.has_unlisted |=
            evaluation.objections().any(|it| it.rule == OperationKind::Unknown.id());
        at_risk.is_all_named &= !at_risk.has_unlisted;
        at_risk.has_unlisted &= evaluation
            .objections()
            .any(|it| is_about_work(&it.rule) || it.rule.starts_with("delete."));
        lost.extend(evaluation.objected_to_among(&destroyed, &call.cwd, facts));
        at_risk.is_local |= at_risk.has_unlisted || !(lost.is_empty() && repositories.is_empty());
        at_risk.add(lost);
        repositories.iter().for_each(|folder| at_risk.add_history(folder));
        at_risk.named.extend(outside_files(evaluation, facts).filter(|it| !it.is_dir()));
        at_risk
    }

    fn name(&self, path: &Path) -> String {
        let inside = self.project.and_then(|root| path.strip_prefix(root).ok());
        inside.filter(|it| *it != Path::new("")).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// Each is kept whole, if all of it that is not too large fits.
    fn add(&mut self, paths: BTreeSet<PathBuf>) {
        let limits = Limits::of(self.retention);
        for path in paths.iter().map(|it| on_disk(it).into_owned()) {
            let (mut ahead, mut files, mut bytes) = (vec![path.clone()], self.files, self.bytes);
            while let Some(path) = ahead.pop().filter(|_| files <= MOST_FILES) {
                let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
                match metadata.is_dir().then(|| files::children(&path)) {
                    Some(Ok(inside)) => {
                        let names = Vec::from_iter(inside.iter().filter_map(|it| it.file_name()));
                        let is_work = !path.ends_with(".git") && !is_tool_folder(&path, &names);
                        ahead.extend(inside.iter().filter(|_| is_work).cloned());
                    }
                    None if !metadata.is_file() => files += 1,
                    None if metadata.len() <= limits.file && files::open(&path).is_ok() => {
                        (files, bytes) = (files + 1, bytes + metadata.len());
                    }
                    _ => _ = self.beyond.insert(self.name(&path)),
                }
                if path.ends_with(".git") {
                    self.add_history(path.parent().unwrap_or(&path));
                }
            }
            if files > MOST_FILES || bytes > limits.snapshot {
                self.beyond.insert(format!("all of {}", self.name(&path)));
            } else {
                self.keeps_work |= files > self.files;
                (self.files, self.bytes) = (files, bytes);
                self.named.insert(path);
            }
        }
    }

    fn add_history(&mut self, folder: &Path) {
        self.is_all_named = false;
        let checkout = self.facts.checkout_of(folder);
        let is_ours = |root: &Path| {
            self.project.is_none_or(|it| it.starts_with(root) || root.starts_with(it))
        };
        let checkout = checkout.filter(|it| is_ours(&it.root));
        let bytes = checkout.and_then(|it| unpushed_bytes(self.facts.system, &it.shared_folder));
        match bytes.is_some_and(|bytes| bytes <= Limits::of(self.retention).file) {
            true => self.keeps_work = true,
            false => _ = self.beyond.insert("what only git holds".to_owned()),
        }
    }

    /// What a person is told before they say yes. `None` if the call destroys no local work.
    pub fn promise(&self) -> Option<String> {
        let Retention { megabytes, days } = self.retention;
        let kept = format!("is kept for {days} days, and `vetogate restore` brings it back.");
        if !self.beyond.is_empty() {
            let rest = if self.keeps_work && !self.has_unlisted {
                format!(" The rest {kept}")
            } else {
                String::new()
            };
            let names = some_of(&self.beyond, MOST_NAMED);
            return Some(format!(
                "No copy can be kept of {names}: a copy holds readable files of up to {megabytes} MB.{rest}"
            ));
        }
        match self.has_unlisted {
            true => self.project.map(|_| {
                format!("A snapshot of the project {kept} It has no file outside the project, and none over {megabytes} MB.")
            }),
            false => self.keeps_work.then(|| format!("A copy of what would be lost {kept}")),
        }
    }

    /// Takes the snapshot, and gives its number. It is an error only if a copy was promised.
    pub fn keep(&self, caller: &Caller<'_>) -> Result<Option<u64>, SnapshotError> {
        if !self.is_local && self.named.is_empty() {
            return Ok(None);
        }
        let store = Store::at(self.facts.system, self.project.unwrap_or(&self.call.cwd));
        let occasion = caller.occasion(Reason::AskedCall, caller.words_for(self.call));
        let is_enough = self.is_all_named
            && self.beyond.is_empty()
            && self.project.is_some_and(|root| self.facts.is_large(root));
        let is_whole = self.is_local && !is_enough;
        let extent = Extent { is_whole, named: self.named.iter().cloned().collect() };
        match store.writer(HOOK_TIMEOUT).and_then(|mut writer| writer.take(occasion, &extent)) {
            Ok(taken) => Ok(taken.map(|it| it.number)),
            Err(error) if self.keeps_work || self.has_unlisted => Err(error),
            Err(_) => Ok(None),
        }
    }
}

fn is_about_work(rule: &str) -> bool {
    rule.starts_with("work.")
}

fn folder_of(effect: &Effect, call: &Call) -> PathBuf {
    effect.origin.folder.as_deref().map_or_else(|| call.cwd.clone(), PathBuf::from)
}

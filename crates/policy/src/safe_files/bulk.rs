//! The written list that a bulk move or delete needs.
//!
//! The list is named after its own text, and the hook works that text out afresh. So a list that
//! no longer holds is simply not found, and nothing is gained by forging one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vetogate_effects::{Effect, EffectKind, Entry, Inquiry, Selection, word};
use vetogate_sys::Digest;

use crate::file_kinds::names;
use crate::hit::Hit;
use crate::judge::Judge;
use crate::layout::Place;
use crate::sections::agent::SafeFile;
use crate::sections::restore::BULK;

/// More files than this make a move or a delete a bulk one.
const MOST_UNLISTED: usize = 10;

pub struct BulkList {
    /// `move A -> B` or `delete A`, for each file.
    pub lines: BTreeSet<String>,
}

impl BulkList {
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// Where the list is kept, from the project's root.
    pub fn file(&self) -> PathBuf {
        format!("proposals/lists/{:.16}.txt", Digest::of(self.text()).to_string()).into()
    }
}

/// Every file in the project at `root` that the effects move or delete, apart from tools' output.
pub fn bulk_list(effects: &[Effect], root: &Path, facts: &Inquiry<'_>) -> BulkList {
    let name =
        |path: &Path| word::display(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
    let is_work = |path: &Path| !names::is_tool_made_folder(path);
    let mut lines = BTreeSet::new();
    let mut add = |source: &Path, destination: Option<&Path>| {
        if !source.strip_prefix(root).is_ok_and(|inside| inside.ancestors().all(is_work)) {
            return;
        }
        let mut visit = |file: PathBuf, _| {
            let rest = file.strip_prefix(source).into_iter().flatten();
            lines.insert(match destination.map(|to| to.iter().chain(rest).collect::<PathBuf>()) {
                Some(to) => format!("move {} -> {}", name(&file), name(&to)),
                None => format!("delete {}", name(&file)),
            });
        };
        match facts.entry(source) {
            // A tree that is too large to walk is stopped by the rule on deleting.
            Some(Entry::Folder) => drop(Selection::below(source).walk(facts, is_work, visit)),
            Some(entry) => visit(source.to_owned(), entry),
            None => {}
        }
    };
    let mut destination = None;
    for effect in effects {
        match &effect.kind {
            EffectKind::Run(_) => destination = None,
            EffectKind::Write { target, reach, .. } if reach.placed => {
                destination.get_or_insert(&*target.path);
            }
            EffectKind::Delete { target, .. } => add(&target.path, destination.take()),
            EffectKind::Discard(paths) => paths.iter().for_each(|path| add(path, None)),
            _ => {}
        }
    }
    BulkList { lines }
}

impl Judge<'_> {
    pub(crate) fn safe_bulk(&mut self, effects: &[Effect]) {
        if !self.limits.requires(SafeFile::Bulk) {
            return;
        }
        let removes = |effect: &&Effect| {
            matches!(effect.kind, EffectKind::Delete { .. } | EffectKind::Discard(_))
        };
        let Some(first) = effects.iter().find(removes) else { return };
        let root = match self.layout.locate(&self.call.cwd).place {
            Place::Project(root) => Some(root),
            _ => self.layout.project.clone(),
        };
        let Some(root) = root else { return };
        let list = bulk_list(effects, &root, self.facts);
        let (count, text) = (list.lines.len(), list.text());
        if count > MOST_UNLISTED
            && self.facts.bytes(&root.join(list.file()), text.len() + 1) != Some(text.into_bytes())
        {
            let what =
                format!("moves or deletes {count} files, and no written list shows exactly these");
            let target = list.file().to_string_lossy().into_owned();
            self.report(Hit::built_in(BULK, what), &self.subject(Some(first)), target);
        }
    }
}

//! The safe file operations, which a manifest turns on for calls and `scan` applies to scripts.

mod bulk;
mod scan;

pub use bulk::{BulkList, bulk_list};
pub use scan::{Allowance, Breach, Scanned};
use vetogate_effects::{Content, Effect, EffectKind, Entry, TargetReach};

use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::Place;
use crate::sections::agent::SafeFile;
use crate::sections::restore::{DELETE, OVERWRITE};

impl Judge<'_> {
    /// Applies the rule on existing destinations. Returns whether the write only revises an
    /// agent's own draft, of which the hook keeps a copy.
    pub(crate) fn safe_write(
        &mut self,
        touch: Touch<'_>,
        content: &Content,
        reach: TargetReach,
    ) -> bool {
        let path = &touch.file.path;
        if reach.placed {
            self.placed_in_scratch = touch.file.place == Place::Scratch;
        }
        if !matches!(content, Content::Whole(_))
            || !self.limits.requires(SafeFile::Overwrite)
            || !self.holds_work(touch)
        {
            return false;
        }
        // Two files that are moved to one name leave only the second, whoever made the first.
        if !reach.placed && self.facts.session.is_agents_creation(path) {
            return true;
        }
        let is_draft = !reach.placed && self.facts.session.is_earlier_draft(path);
        if is_draft {
            self.notes.revised_drafts.insert(path.clone());
        } else if !reach.saved {
            self.object(Hit::built_in(OVERWRITE, "replaces {}, which already exists"), touch);
        }
        is_draft
    }

    /// Applies the rule on deleting to one file. A move counts only if it goes to a scratch folder.
    pub(crate) fn safe_delete(&mut self, touch: Touch<'_>, reach: TargetReach) {
        if (!reach.placed || self.placed_in_scratch)
            && self.limits.requires(SafeFile::Delete)
            && self.unlinks(touch.effect)
            && self.holds_work(touch)
            && !self.facts.session.is_agents_creation(&touch.file.path)
        {
            self.object(Hit::built_in(DELETE, "removes {}, which it did not create"), touch);
        }
    }

    /// Most of what git discards are edits, but `git clean` takes whole files.
    fn unlinks(&self, effect: &Effect) -> bool {
        matches!(effect.kind, EffectKind::Delete { .. })
            || self.runs_of(effect).any(|run| run.operands.iter().take(2).eq(["git", "clean"]))
    }

    fn holds_work(&self, touch: Touch<'_>) -> bool {
        touch.file.place != Place::Scratch
            && matches!(self.facts.entry(&touch.file.path), Some(Entry::File | Entry::Link))
            && !self.is_disposable(touch)
    }
}

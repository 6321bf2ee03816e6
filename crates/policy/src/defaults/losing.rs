//! The objection to destroying work that exists nowhere else.

use std::collections::BTreeSet;
use std::path::PathBuf;

use vetogate_effects::{Dismiss, EffectKind, Moved, TargetReach};

use crate::built_in::BuiltIn;
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::Place;
use crate::matching::FileAccess;

impl Judge<'_> {
    /// Objects if work at or below the path would be lost.
    pub(super) fn loss(&mut self, touch: Touch<'_>, reach: TargetReach, rule: BuiltIn) {
        let (session, is_scratch) = (self.facts.session, touch.file.place == Place::Scratch);
        if reach.saved || (reach.named && !is_scratch && session.is_agents_own(&touch.file.path)) {
            return;
        }
        let verb = if touch.access == FileAccess::Write { "overwrites" } else { "throws away" };
        let Some(mut work) = self.history.work_in(touch.file) else {
            let what = format!("{verb} {{}}, and git cannot say whether that is committed");
            return self.object(Hit::built_in(rule, what), touch);
        };
        // What the agent made may be removed by a pattern, or with its folder.
        if matches!(touch.effect.kind, EffectKind::Delete { .. }) {
            work.retain(|it| !(session.is_agents_creation(it) && session.is_agents_own(it)));
        }
        let moves = self.facts.moved_to(&touch.file.path);
        let moves = moves.or_dismiss("the files are then judged by where they are");
        let moves = moves.unwrap_or_default();
        if let Place::Project(root) = &touch.file.place {
            work.retain(|file| !moves.iter().any(|it| self.history.is_set_aside(file, it, root)));
        }
        let mut moved = self.moved_work(moves);
        for path in &work {
            moved.remove(path);
        }
        let lost = work.iter().map(|path| (path, "in"));
        for (path, place) in lost.chain(moved.iter().map(|path| (path, "that was moved to"))) {
            let file = self.layout.locate_in(path, touch.file.place.clone());
            let hit = Hit::built_in(rule, format!("{verb} uncommitted work {place} {{}}"));
            self.object(hit, Touch { file: &file, is_folder: false, ..touch });
        }
    }

    /// Work that earlier calls have moved here, where it may look like output or scratch.
    fn moved_work(&self, moves: Vec<Moved>) -> BTreeSet<PathBuf> {
        let work =
            moves.into_iter().flat_map(|moved| match self.layout.locate(&moved.from).place {
                Place::Project(root) => self.history.moved_work(&moved, &root),
                Place::Outside => self.history.moved_work(&moved, self.facts.home()),
                Place::Scratch => Vec::new(),
            });
        work.collect()
    }
}

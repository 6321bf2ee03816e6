//! What an agent may change: by its manifests, and after reading private material.

use std::path::Path;

use vetogate_effects::{Content, Effect, EffectKind, Entry};

use crate::PolicyScope;
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::Place;
use crate::manifests::{HeldManifest, in_zone};
use crate::matching::FileAccess;
use crate::matching::zones::{leads_to, take_in};
use crate::sections::agent::{PRIVATE_COPY, PRIVATE_LEAK, WRITE};

/// What a change does to the text of a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TextChange {
    Fills,
    /// Makes an empty file or a folder, or changes times or permissions.
    Makes,
    Removes,
}

impl Judge<'_> {
    pub(super) fn confine_change(&mut self, effect: &Effect) {
        match &effect.kind {
            EffectKind::Write { target, content, .. } => {
                let is_empty = matches!(content, Content::Touched | Content::Permissions);
                let is_idle = *content == Content::Touched
                    && self.facts.entry(&target.path) == Some(Entry::Folder);
                if !is_idle {
                    self.change(
                        effect,
                        &target.path,
                        if is_empty { TextChange::Makes } else { TextChange::Fills },
                    );
                }
            }
            EffectKind::Delete { target, .. } => {
                self.change(effect, &target.path, TextChange::Removes)
            }
            EffectKind::Discard(paths) => {
                paths.iter().for_each(|path| self.change(effect, path, TextChange::Removes))
            }
            _ => {}
        }
    }

    fn change(&mut self, effect: &Effect, path: &Path, change: TextChange) {
        let (file, entry) = (&self.layout.locate(path), self.facts.entry(path));
        // What is made empty may be a folder.
        let is_folder =
            entry == Some(Entry::Folder) || (entry.is_none() && change == TextChange::Makes);
        let access =
            if change == TextChange::Removes { FileAccess::Delete } else { FileAccess::Write };
        let touch = Touch { effect, file, access, is_folder };
        let allows = |list: &Vec<String>| {
            take_in(list, file, is_folder) || (entry.is_none() && is_folder && leads_to(list, file))
        };
        let shuts = |held: &HeldManifest<'_>| !held.manifest.write.as_ref().is_none_or(allows);
        if file.place != Place::Scratch
            && let Some(HeldManifest { scope, manifest, .. }) =
                self.limits.held.iter().copied().find(shuts)
        {
            let what =
                touch.says(&format!(", which the manifest `{}` does not list", manifest.name));
            self.object(Hit { scope: Some(scope), ..Hit::built_in(WRITE, what) }, touch);
        }
        if change != TextChange::Removes {
            self.keep_private(touch, change);
        }
    }

    fn keep_private(&mut self, touch: Touch<'_>, change: TextChange) {
        let Some(source) = self.limits.knows_private() else { return };
        let is_public = |scope| {
            let zone = &self.policy.layer(scope).public;
            // A path that is not known may be anywhere.
            in_zone(zone, touch.file, touch.is_folder)
                || (!zone.is_empty() && !touch.file.path.is_absolute())
        };
        if PolicyScope::BOTH.into_iter().any(is_public) {
            let what = touch
                .says(&format!(", in a public zone, after the private file {source} was read"));
            self.object(Hit::built_in(PRIVATE_LEAK, what), touch);
        } else if let Some(source) = &self.limits.reads_private
            && change == TextChange::Fills
            && !self.is_private(touch.file, touch.is_folder)
        {
            let what = touch
                .says(&format!(", outside the tier, while it reads the private file {source}"));
            self.object(Hit::built_in(PRIVATE_COPY, what), touch);
        }
    }
}

//! The present files that a write to a computed name replaces.
//!
//! Most such names are new, as in `> logs/$RANDOM`. So only those holes count whose values can be
//! known: a long `seq`, the date, and the names that `ls` prints.

use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::planned::Values;
use crate::word::{self, NOTED_FRAGMENT, NOTED_NUMBER};
use crate::{Content, EffectKind, Entry, Target, TargetReach};

const NOTED: [char; 2] = [NOTED_NUMBER, NOTED_FRAGMENT];
/// Each hole in a name multiplies the ways to match it.
const MAX_HOLES: usize = 4;

impl Analysis<'_> {
    pub fn tests_computed(&mut self, cwd: &str, word: &str) {
        if word.contains(NOTED) {
            self.computed.tested.insert(self.path(cwd, word));
        }
    }

    /// Records a write to each present file that the target's name will be.
    pub fn write_computed(&mut self, target: &Target, content: &Content, reach: TargetReach) {
        let is_noted = !self.computed.values.is_empty()
            && matches!(content, Content::Whole(_))
            && has_only_noted_holes(&target.path.to_string_lossy())
            && !self.computed.tested.contains(&target.path);
        let Some(known) = target.known_part().filter(|_| is_noted) else { return };
        let rest = target.path.strip_prefix(known).into_iter().flatten();
        let files = rest.fold(vec![known.to_owned()], |folders, part| {
            folders.iter().flat_map(|it| self.entries_named(it, &part.to_string_lossy())).collect()
        });
        for file in files {
            if self.entry(&file) == Some(Entry::File) {
                let saved =
                    reach.saved || self.planned.is_saved(&file) || self.is_saved_in_git(&file);
                let (content, reach) = (content.clone(), TargetReach { saved, ..reach });
                self.emit(EffectKind::Write { target: Target::at(file), content, reach });
            }
        }
    }

    fn entries_named(&self, folder: &Path, partly: &str) -> Vec<PathBuf> {
        if word::is_known(partly) {
            return vec![folder.join(partly)];
        }
        let names = self.facts.list(folder).into_iter().map(|(name, _)| name);
        let names = names.filter(|name| word::may_be(partly, name) && self.will_be(partly, name));
        names.map(|name| folder.join(name)).collect()
    }

    /// Whether noted values in the holes give this name.
    fn will_be(&self, partly: &str, name: &str) -> bool {
        let start = word::known_prefix(partly);
        let Some(name) = name.strip_prefix(start).filter(|_| self.count(1)) else { return false };
        let mut rest = partly.get(start.len()..).unwrap_or_default().chars();
        let Some(hole) = rest.next() else { return name.is_empty() };
        let mut splits = (1..=name.len()).filter_map(|end| name.split_at_checked(end));
        splits.any(|(value, after)| self.will_be(rest.as_str(), after) && self.takes(hole, value))
    }

    fn takes(&self, hole: char, value: &str) -> bool {
        let includes = |values: &Values| match *values {
            Values::Sequence { first, step, last, width } => value.parse().is_ok_and(|it: i64| {
                (first.min(last)..=first.max(last)).contains(&it)
                    && it.abs_diff(first).is_multiple_of(step.unsigned_abs())
                    && format!("{it:0width$}") == value
            }),
            Values::Date { ref format, is_utc } => {
                self.facts.date(format, is_utc).as_deref() == Some(value)
            }
            Values::NamesIn(ref folder) => {
                !value.starts_with('.') && self.facts.entry(&folder.join(value)).is_some()
            }
        };
        self.computed.values.iter().any(|(its, values)| *its == hole && includes(values))
    }
}

fn has_only_noted_holes(path: &str) -> bool {
    let holes = path.matches(word::is_hole).count();
    (1..=MAX_HOLES).contains(&holes) && path.matches(NOTED).count() == holes
}

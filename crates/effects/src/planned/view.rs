//! Which of a call's changes to files have happened on one path through its script.

use std::ops::Range;

/// A set of changes, by their numbers. Changes are numbered in the order in which they are read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ChangeSet(Vec<Range<usize>>);

/// Past this many ranges a set is rounded, so that copying one stays cheap.
const MAX_RANGES: usize = 32;

impl ChangeSet {
    pub fn contains(&self, change: usize) -> bool {
        let place = self.0.partition_point(|range| range.end <= change);
        self.0.get(place).is_some_and(|range| range.contains(&change))
    }

    /// Adds changes. The set may come to hold others between them too.
    pub fn widen(&mut self, changes: Range<usize>) {
        self.insert(changes);
        if self.0.len() > MAX_RANGES {
            let removed = self.0.remove(MAX_RANGES / 2);
            self.0.get_mut(MAX_RANGES / 2).into_iter().for_each(|it| it.start = removed.start);
        }
    }

    /// Adds changes. The set may lose others to make room.
    fn push(&mut self, changes: Range<usize>) {
        self.insert(changes);
        if self.0.len() > MAX_RANGES {
            self.0.remove(MAX_RANGES / 2);
        }
    }

    fn insert(&mut self, changes: Range<usize>) {
        if changes.is_empty() {
            return;
        }
        let first = self.0.partition_point(|range| range.end < changes.start);
        let end = self.0.partition_point(|range| range.start <= changes.end);
        let touching = self.0.drain(first..end);
        let joined = touching.fold(changes, |all, it| all.start.min(it.start)..all.end.max(it.end));
        self.0.insert(first, joined);
    }

    fn intersection(&self, other: &Self) -> Self {
        let mut shared = Self::default();
        for own in &self.0 {
            for theirs in &other.0 {
                shared.push(own.start.max(theirs.start)..own.end.min(theirs.end));
            }
        }
        shared
    }
}

/// What one path through a script has done to the files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct View {
    pub(super) certain: ChangeSet,
    /// Includes the certain ones.
    pub(super) possible: ChangeSet,
}

impl View {
    pub(super) fn add(&mut self, change: usize) {
        self.certain.push(change..change + 1);
        self.possible.widen(change..change + 1);
    }

    /// Becomes the view of a script that took either this path or the other.
    pub fn join(&mut self, other: &Self) {
        if self != other {
            self.certain = self.certain.intersection(&other.certain);
            self.allow(other);
        }
    }

    /// Takes the other path's changes as possible, and keeps its own as they are.
    pub fn allow(&mut self, other: &Self) {
        other.possible.0.iter().for_each(|range| self.possible.widen(range.clone()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_makes_nothing_certain_and_rules_nothing_out() {
        let (mut even, mut thirds) = (View::default(), View::default());
        (0..600).step_by(2).for_each(|change| even.add(change));
        (0..600).step_by(3).for_each(|change| thirds.add(change));
        even.join(&thirds);
        for change in 0..600 {
            assert!(change % 6 == 0 || !even.certain.contains(change), "{change}");
            assert!(even.possible.contains(change) || (change % 2 != 0 && change % 3 != 0));
        }
        assert!(even.certain.contains(0) && even.certain.contains(594));
    }
}

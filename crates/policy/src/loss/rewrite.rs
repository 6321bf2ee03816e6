//! Whether giving a file a whole new text is only an edit.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use vetogate_effects::Inquiry;

/// Dropping so many uncommitted lines is a loss, however much else is kept. It happens when the
/// new text was made from an older one.
const MANY_LINES: usize = 20;

pub(crate) fn is_edit(facts: &Inquiry<'_>, path: &Path, new: &str) -> bool {
    let Some(old) = facts.text(path).filter(|old| keeps_most(old, new)) else { return false };
    // Git is asked only if enough is dropped at all.
    dropped_lines(&old, new, "") < MANY_LINES
        || facts.is_in_index(path)
        || dropped_lines(&old, new, &facts.committed_text(path).unwrap_or_default()) < MANY_LINES
}

pub(super) fn keeps_most(old: &str, new: &str) -> bool {
    let mut missing: HashSet<_> = lines(old).collect();
    let count = missing.len();
    for line in lines(new) {
        missing.remove(line);
    }
    missing.is_empty() || missing.len() * 2 < count
}

/// How many lines go that are not committed, less those that get another line in their place.
fn dropped_lines(old: &str, new: &str, committed: &str) -> usize {
    if lines(old).nth(MANY_LINES).is_none() {
        return 0;
    }
    let [in_old, in_new, committed] = [old, new, committed].map(|it| lines(it).collect());
    let added = unshared(new, &in_old, &HashSet::new());
    let dropped = unshared(old, &in_new, &committed).into_iter();
    dropped.map(|(after, count)| count.saturating_sub(*added.get(after).unwrap_or(&0))).sum()
}

/// Counts the lines that the other text lacks, by the shared line that they come after.
fn unshared<'t>(
    text: &'t str,
    other: &HashSet<&str>,
    uncounted: &HashSet<&str>,
) -> HashMap<&'t str, usize> {
    let (mut counts, mut after) = (HashMap::new(), "");
    for line in lines(text) {
        if other.contains(line) {
            after = line;
        } else if !uncounted.contains(line) {
            *counts.entry(after).or_default() += 1;
        }
    }
    counts
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

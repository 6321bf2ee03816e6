//! Writing a diff for a person to read, and telling its lines apart again.

use similar::{Algorithm, ChangeTag, TextDiff};

/// Comparing can take time with the square of the number of lines.
const MOST_COMPARED: usize = 2000;

/// What a line of a diff does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineChange {
    Adds,
    Removes,
}

/// A unified diff, where `None` is a file that does not exist. The same texts give the same diff.
pub fn unified(path: &str, old: Option<&str>, new: Option<&str>) -> String {
    let name =
        |side, text: Option<_>| text.map_or("/dev/null".into(), |_| format!("{side}/{path}"));
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .diff_lines(old.unwrap_or_default(), new.unwrap_or_default());
    format!("--- {}\n+++ {}\n{}", name('a', old), name('b', new), diff.unified_diff())
}

/// Every line of both texts, with the change that it makes. Where the part that differs is very
/// long, all of that part is given as removed and then added.
pub fn every_line<'a>(old: &'a str, new: &'a str) -> Vec<(Option<LineChange>, &'a str)> {
    let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
    let same_at_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ((start, old), (_, new)) = (old.split_at(same_at_start), new.split_at(same_at_start));
    let pairs_from_end = old.iter().rev().zip(new.iter().rev());
    let same_at_end = pairs_from_end.take_while(|(old, new)| old == new).count();
    let [(old, end), (new, _)] = [old, new].map(|side| side.split_at(side.len() - same_at_end));

    let marked = |change, lines: &[&'a str]| Vec::from_iter(lines.iter().map(|it| (change, *it)));
    let middle = if old.len() + new.len() > MOST_COMPARED {
        [marked(Some(LineChange::Removes), old), marked(Some(LineChange::Adds), new)].concat()
    } else {
        let operations = similar::capture_diff_slices(Algorithm::Myers, old, new);
        let changes = operations.iter().flat_map(|it| it.iter_changes(old, new));
        Vec::from_iter(changes.map(|change| match change.tag() {
            ChangeTag::Delete => (Some(LineChange::Removes), change.value()),
            ChangeTag::Insert => (Some(LineChange::Adds), change.value()),
            ChangeTag::Equal => (None, change.value()),
        }))
    };
    [marked(None, start), middle, marked(None, end)].concat()
}

/// The lines of any text. If it is a diff, each comes with the change that it makes.
pub fn lines(text: &str) -> impl Iterator<Item = (Option<LineChange>, &str)> {
    let is_diff = ["*** Begin Patch", "diff --git ", "--- "].iter().any(|it| text.starts_with(it));
    text.strip_suffix('\n').unwrap_or(text).split('\n').map(move |line| {
        let change = match line.as_bytes().first() {
            Some(b'+') if is_diff => Some(LineChange::Adds),
            Some(b'-') if is_diff => Some(LineChange::Removes),
            _ => None,
        };
        (change, line)
    })
}

//! Writing a diff for a person to read, and telling its lines apart again.

use similar::{Algorithm, TextDiff};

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

//! Counts, lists and times, as people read and write them.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

/// "1 file", "2 files"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b, c and 2 more", where `most` is 3.
pub fn some_of(names: impl IntoIterator<Item: AsRef<str>>, most: usize) -> String {
    let mut names = names.into_iter();
    let first = Vec::from_iter(names.by_ref().take(most));
    let named = Vec::from_iter(first.iter().map(AsRef::as_ref)).join(", ");
    match names.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// Reads a length of time such as `30m` or `7d`.
pub fn length_of_time(text: &str) -> Option<Duration> {
    let span: Span = text.parse().ok()?;
    span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

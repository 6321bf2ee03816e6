//! Make's lists of words, and its `%` patterns.

pub(super) fn each(words: &str, change: impl FnMut(&str) -> Option<String>) -> String {
    words.split_whitespace().filter_map(change).collect::<Vec<_>>().join(" ")
}

/// The part of a word that the `%` of a pattern stands for.
pub(super) fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

pub(super) fn substituted(from: &str, to: &str, words: &str) -> String {
    each(words, |word| Some(stem(from, word).map_or(word.into(), |it| to.replacen('%', it, 1))))
}

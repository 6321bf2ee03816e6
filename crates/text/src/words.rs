//! Lists of words, and counts as people read them.

/// Whether `word` is one of the words in `list`, which are separated by white space.
pub fn listed(list: &str, word: &str) -> bool {
    let is_edge = |index: Option<usize>| {
        index.and_then(|index| list.as_bytes().get(index)).is_none_or(u8::is_ascii_whitespace)
    };
    // `contains` rules most words out much faster than splitting the list does.
    !word.is_empty()
        && list.contains(word)
        && !word.bytes().any(|byte| byte.is_ascii_whitespace())
        && list
            .match_indices(word)
            .any(|(start, _)| is_edge(start.checked_sub(1)) && is_edge(Some(start + word.len())))
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_is_listed() {
        let list = "pushed push\n    pull\tfetch";
        for word in ["pushed", "push", "pull", "fetch"] {
            assert!(listed(list, word), "{word}");
        }
        for word in ["", " ", "pus", "ull", "pushed push", "Push"] {
            assert!(!listed(list, word), "{word}");
        }
    }
}

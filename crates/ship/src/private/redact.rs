//! Removes personal and financial details from a text. A person reviews the result.

use std::cmp::Reverse;

use regex_lite::{Captures, Regex};
use vetogate_text::mask;

/// What each shape is called, and its pattern. The earlier ones go first.
#[rustfmt::skip]
const SHAPES: [(&str, &str); 6] = [
    ("passage", r"(?is)<!--\s*private\s*-->.*?(?:<!--\s*/private\s*-->|$)"),
    ("e-mail address", r"[^\s@<>()\[\]:;,]+@[^\s@<>()\[\]:;,]+\.[A-Za-z]{2,}"),
    ("account", r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b"),
    ("amount", r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)) ?\d(?:[\d,.']*\d)?(?: ?(?:[kKmM]|million|billion)\b)?|\b\d(?:[\d,.']*\d)?[kKmM]? ?(?:[€£]|(?:USD|EUR|GBP|CHF|dollars|euros?|pounds)\b)"),
    ("IP address", r"\b\d{1,3}(?:\.\d{1,3}){3}\b"),
    ("number", r"(?:\+ ?|\(|\b)\d(?:[ .()/-]{0,2}\d){6,}\b"),
];
/// Dates match the pattern for long numbers, and are kept.
const DATE: &str = r"^\(?(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4}|\d{4} ?- ?(?:19|20)\d\d)(?: \d\d?)?$";

/// `names` are further words to take out, in any letter case.
pub fn redact(text: &str, names: &[String]) -> Result<String, regex_lite::Error> {
    let (mut text, date) = (mask(text), Regex::new(DATE)?);
    let mut names: Vec<_> =
        names.iter().map(|name| name.trim()).filter(|it| !it.is_empty()).collect();
    // A full name goes before a part of it.
    names.sort_by_key(|name| Reverse(name.len()));
    let shapes = SHAPES.into_iter().map(|(kind, pattern)| (kind, pattern.to_owned()));
    for (kind, pattern) in shapes.chain(names.into_iter().map(|name| ("name", whole_words(name)))) {
        let replacement = |found: &Captures<'_>| match found.get(0).map(|it| it.as_str()) {
            Some(found) if kind == "number" && date.is_match(found) => found.to_owned(),
            _ => format!("[{kind} removed]"),
        };
        text = Regex::new(&pattern)?.replace_all(&text, replacement).into_owned();
    }
    Ok(text)
}

/// `regex_lite` knows letter case and word boundaries only in ASCII.
fn whole_words(name: &str) -> String {
    let either = |letter: char| match letter {
        _ if letter.is_whitespace() => r"\s+".to_owned(),
        _ if letter.is_ascii() => regex_lite::escape(&letter.to_string()),
        _ => format!("(?:{}|{})", letter.to_lowercase(), letter.to_uppercase()),
    };
    let edge = |end: Option<char>| {
        if end.is_some_and(|it| it.is_ascii_alphanumeric()) { r"\b" } else { "" }
    };
    let letters: String = name.chars().map(either).collect();
    format!("(?i){}{letters}{}", edge(name.chars().next()), edge(name.chars().next_back()))
}

#[cfg(test)]
mod tests {
    use super::redact;

    #[test]
    fn each_shape_and_each_named_word_is_taken_out() {
        for secret in [
            "owner@example.com",
            "+44 20 7946 0958",
            "(202) 555-0143",
            "4111 1111 1111 1111",
            "GB82 WEST 1234 5698 7654 32",
            "$12,400.50",
            "4.500 €",
            "192.0.2.17",
            "<!-- private -->two\nlines<!-- /private -->",
            "ÉCLAIR\nMills",
        ] {
            let redacted =
                redact(&format!("Before {secret} after."), &["éclair mills".into()]).unwrap();
            let kind = redacted
                .strip_prefix("Before [")
                .and_then(|it| it.strip_suffix(" removed] after."));
            assert!(kind.is_some_and(|kind| !kind.contains('[')), "{redacted}");
        }
    }

    #[test]
    fn dates_small_numbers_and_parts_of_words_stay() {
        let text =
            "On 2027-01-02 10:30 and 2.1.2027, in 2019-2024, we sold 1200 loaves at the Millstone.";
        assert_eq!(redact(text, &["mill".into()]).unwrap(), text);
    }
}

//! What a writer leaves in a draft to fill in later.

use std::ops::Range;

use vetogate_text::listed;

/// In capitals only: "todo" is a word in Spanish.
const MARKS: &str = "TODO TBD FIXME TKTK CHANGEME";
/// In brackets, these start an instruction to the writer.
const PROMPTS: &str = "insert your placeholder todo tbd tbc tk";
/// In brackets, these stand for the thing itself.
const BLANKS: [&str; 16] = [
    "name",
    "first name",
    "last name",
    "company",
    "company name",
    "business name",
    "client name",
    "customer name",
    "product name",
    "date",
    "price",
    "url",
    "link here",
    "add link",
    "citation needed",
    "source needed",
];
const FILLER: &str = "lorem ipsum";
/// Brackets that hold more than this are prose.
const LONGEST: usize = 80;

/// Where `text`, which is what a reader sees, holds a placeholder.
pub fn placeholders(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, byte) in text.bytes().enumerate() {
        let find = match byte {
            b'T' | b'F' | b'C' => mark,
            b'L' | b'l' => filler,
            b'[' | b'{' => bracketed,
            _ => continue,
        };
        let Some((before, rest)) = text.split_at_checked(at) else { continue };
        let is_in_word = byte.is_ascii_alphabetic() && before.ends_with(char::is_alphanumeric);
        if !is_in_word && found.last().is_none_or(|last| last.end <= at) {
            found.extend(find(rest).map(|length| at..at + length));
        }
    }
    found
}

fn mark(text: &str) -> Option<usize> {
    let length = text.bytes().take_while(u8::is_ascii_uppercase).count();
    let (word, rest) = text.split_at_checked(length)?;
    (length > 2 && listed(MARKS, word) && !rest.starts_with(char::is_alphanumeric))
        .then_some(length)
}

fn filler(text: &str) -> Option<usize> {
    text.get(..FILLER.len())?.eq_ignore_ascii_case(FILLER).then_some(FILLER.len())
}

fn bracketed(text: &str) -> Option<usize> {
    let near = text.get(..text.floor_char_boundary(LONGEST))?;
    if let Some(rest) = near.strip_prefix("{{") {
        // `{{<` and `{{%` call a site generator's shortcode.
        let (name, _) = rest.split_once("}}")?;
        let is_variable = name.trim_start().starts_with(|it: char| it.is_alphabetic() || it == '.');
        return is_variable.then_some(name.len() + 4);
    }
    let (inside, _) = near.strip_prefix('[')?.split_once(']')?;
    let words = inside.trim().to_lowercase().replace(['_', '-'], " ");
    let first = words.split([' ', ':']).next().filter(|first| !first.is_empty())?;
    (listed(PROMPTS, first) || BLANKS.contains(&words.as_str())).then_some(inside.len() + 2)
}

//! Escaping an agent's text for HTML, with its invisible characters made visible.

use std::fmt;

use askama::filters::{Escaper, Html, HtmlSafe};
use vetogate_text::escape;

/// A character that would hide or reorder text is written as an escape, and marked, so that it
/// differs from the same escape typed out.
#[derive(Debug, Clone, PartialEq)]
pub struct Text(String);

pub fn text(text: impl ToString) -> Text {
    Text(text.to_string())
}

/// Whether a browser shows the character, and does not hide it or reorder text for it.
pub fn is_plain(character: char) -> bool {
    if character.is_ascii() {
        return !character.is_control() || matches!(character, '\n' | '\t');
    }
    escape(character.encode_utf8(&mut [0; 4])).starts_with(character)
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut marking = false;
        for character in self.0.chars() {
            if marking == is_plain(character) {
                marking = !marking;
                formatter.write_str(if marking { "<mark>" } else { "</mark>" })?;
            }
            if marking {
                write!(formatter, "{}", character.escape_default())?;
            } else {
                Html.write_escaped_char(&mut *formatter, character)?;
            }
        }
        formatter.write_str(if marking { "</mark>" } else { "" })
    }
}

impl HtmlSafe for Text {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped_and_hidden_characters_are_marked() {
        let html = text("<b>é\u{202e}\r\t\\u{202e}\0").to_string();
        assert_eq!(html, "&#60;b&#62;é<mark>\\u{202e}\\r</mark>\t\\u{202e}<mark>\\u{0}</mark>");
    }
}

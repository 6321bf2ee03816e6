//! Making text safe to print and to log.

use crate::mask::mask;

/// The text on one line, with every character that could move the cursor, reorder the text or
/// hide in it written as an escape.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_invisible(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Like [`escape`], but line breaks stay.
pub fn escape_lines(text: &str) -> String {
    text.split('\n').map(escape).collect::<Vec<_>>().join("\n")
}

/// Text-direction controls, characters without width, line separators and tag characters.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{61c}'
            | '\u{180e}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}'
            | '\u{e0000}'..='\u{e007f}'
    )
}

/// The text with secrets masked, cut to about `limit` bytes. It says how much was left out.
pub fn excerpt(text: &str, limit: usize) -> String {
    // Masking looks past the cut, so that a secret which straddles it is still recognised.
    let looked_at = prefix(text, limit.saturating_add(1024));
    let masked = mask(looked_at);
    // A little over is left alone, so that an excerpt is its own excerpt.
    let fits = looked_at.len() == text.len() && masked.len() <= limit + limit / 8;
    let kept = if fits { &masked } else { prefix(&masked, limit) };
    match text.len() - looked_at.len() + masked.len() - kept.len() {
        0 => masked,
        left_out => format!("{kept}… ({left_out} more bytes)"),
    }
}

fn prefix(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_direction_marks_are_escaped_and_other_text_stays() {
        assert_eq!(escape("a\x1b[2J\u{202e}é\n\u{9b}"), r"a\u{1b}[2J\u{202e}é\n\u{9b}");
        assert_eq!(escape_lines("a\r\nb"), "a\\r\nb");
    }

    #[test]
    fn a_secret_across_the_cut_is_still_masked() {
        let cut = excerpt("curl https://me:hunter2hunter2@example.com/a/long/path", 20);
        assert_eq!(cut, "curl https://me:***@… (23 more bytes)");
    }
}

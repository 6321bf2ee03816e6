//! Fitting escaped text to the columns of a terminal.

use unicode_width::UnicodeWidthChar;

use crate::view::{TerminalLine, Tone};

/// Character by character, as most terminals count.
pub fn width(text: &str) -> usize {
    text.chars().map(columns).sum()
}

/// Terminals disagree about marks and joined symbols. Counting too many only leaves a gap, where
/// counting too few would push text over the edge.
fn columns(character: char) -> usize {
    character.width().unwrap_or(1).max(1)
}

/// The text in rows of at most `room` columns, broken after a space where there is one.
pub fn rows(text: &str, room: usize) -> Vec<String> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    for character in text.chars() {
        if used + columns(character) > room && !row.is_empty() {
            let space = row.rfind(' ').map(|at| at + 1).filter(|at| *at > row.len() / 2);
            let rest = space.map(|at| row.split_off(at)).unwrap_or_default();
            rows.push(std::mem::replace(&mut row, rest));
            used = width(&row);
        }
        row.push(character);
        used += columns(character);
    }
    rows.push(row);
    rows
}

/// A line as painted rows. Quoted text marks where it goes on, so that a wrap is no line break.
pub fn line(line: &TerminalLine, room: usize) -> Vec<String> {
    let indent = width(&line.label);
    let paint = |(index, text)| {
        let label = match (index, line.tone) {
            (0, _) => line.label.clone(),
            (_, Tone::Quoted | Tone::Changed(_)) => "↪ ".to_owned(),
            _ => " ".repeat(indent),
        };
        TerminalLine { tone: line.tone, label, text }.painted()
    };
    rows(&line.text, room.saturating_sub(indent)).into_iter().enumerate().map(paint).collect()
}

/// Exactly `room` columns of the text. Only for what is shown in full elsewhere.
pub fn fitted(text: &str, room: usize) -> String {
    let mut kept = text.to_owned();
    if width(text) > room {
        let mut used = 1;
        let fits = |character: &char| {
            used += columns(*character);
            used <= room
        };
        kept = text.chars().take_while(fits).chain(['…']).collect();
    }
    let gap = " ".repeat(room.saturating_sub(width(&kept)));
    kept + &gap
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_loses_nothing_and_never_passes_the_edge() {
        let text = "rm -rf 数据/数据/数据/数据/数据    && echo ❤\u{fe0f}❤\u{fe0f} done-with-a-very-long-word";
        for room in 4..40 {
            let rows = rows(text, room);
            assert_eq!(rows.concat(), text);
            assert!(rows.iter().all(|row| width(row) <= room), "{room}: {rows:?}");
            assert_eq!(width(&fitted(text, room)), room);
        }
    }
}

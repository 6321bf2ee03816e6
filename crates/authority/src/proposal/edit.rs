//! Making a proposal's change in a text, and leaving every other byte as it is.

use std::ops::Range;

use vetogate_text::without_bom;

use super::EditAction;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub action: EditAction,
    /// For `Add`, what the new text goes after. Without it, the new text goes at the end.
    pub was: String,
    pub becomes: String,
}

/// Why an edit does not fit a file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("there is no such file")]
    NoFile,
    #[error("the Was text is no longer there. Copy it from the file as it is now")]
    Absent,
    #[error("the Was text is there twice, on lines {0} and {1}. Give more of it")]
    Twice(usize, usize),
    #[error("the Becomes text is there already")]
    Present,
}

impl Edit {
    /// `None` is no file: `Add` makes one, and removing all of its text removes it.
    pub fn apply(&self, file: Option<&str>) -> Result<Option<String>, Mismatch> {
        let file = file.or((self.action == EditAction::Add && self.was.is_empty()).then_some(""));
        let file = file.ok_or(Mismatch::NoFile)?;
        let text = without_bom(file);
        let (place, new) = match self.action {
            EditAction::Add => self.addition(text)?,
            EditAction::Change => self.replacement(text)?,
            EditAction::Remove => (with_its_gap(text, find_once(text, &self.was)?), String::new()),
        };
        let new = if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
        let (head, tail) = around(text, &place);
        let rest = format!("{head}{new}{tail}");
        let mark = file.strip_suffix(text).unwrap_or_default();
        Ok((!rest.trim().is_empty()).then(|| format!("{mark}{rest}")))
    }

    fn replacement(&self, text: &str) -> Result<(Range<usize>, String), Mismatch> {
        let place = find_once(text, &self.was)?;
        // Where the new text holds the old, the old is still found after the change.
        let only_grows = squeezed(&self.becomes).0.len() > squeezed(&self.was).0.len();
        let holds_it = |new: Range<usize>| new.start <= place.start && place.end <= new.end;
        if only_grows && find_once(text, &self.becomes).is_ok_and(holds_it) {
            return Err(Mismatch::Present);
        }
        let indent = self.was.strip_suffix(self.was.trim_start()).unwrap_or_default();
        let head = around(text, &place).0;
        Ok((head.strip_suffix(indent).unwrap_or(head).len()..place.end, self.becomes.clone()))
    }

    fn addition(&self, text: &str) -> Result<(Range<usize>, String), Mismatch> {
        if text.trim().is_empty() && self.was.is_empty() {
            return Ok((0..text.len(), format!("{}\n", self.becomes)));
        }
        let anchor = match self.was.as_str() {
            "" => text.trim_end().len(),
            was => find_once(text, was)?.end,
        };
        let line_rest = text.split_at(anchor).1;
        let end = anchor + line_rest.find(['\r', '\n']).unwrap_or(line_rest.len());
        let (head, tail) = text.split_at(end);
        let searched = if self.was.is_empty() { text } else { tail };
        if find_once(searched, &self.becomes).is_ok_and(|it| fills_lines(searched, &it)) {
            return Err(Mismatch::Present);
        }
        let continues = head.lines().last().is_some_and(is_item) && is_item(&self.becomes);
        let gap = if continues { "\n" } else { "\n\n" };
        let ending = if tail.is_empty() { "\n" } else { "" };
        Ok((end..end, format!("{gap}{}{ending}", self.becomes)))
    }
}

/// Whether the line belongs to a list or a table, which a blank line would split.
fn is_item(line: &str) -> bool {
    let unnumbered = line.trim_start().trim_start_matches(|it: char| it.is_ascii_digit());
    ["- ", "* ", "+ ", ". ", ") ", "|"].iter().any(|mark| unnumbered.starts_with(mark))
}

fn around<'a>(text: &'a str, place: &Range<usize>) -> (&'a str, &'a str) {
    (text.split_at(place.start).0, text.split_at(place.end).1)
}

fn fills_lines(text: &str, place: &Range<usize>) -> bool {
    let (head, tail) = around(text, place);
    let beside = [head.rsplit('\n').next(), tail.split('\n').next()];
    beside.into_iter().flatten().all(|rest| rest.trim().is_empty())
}

/// The place together with the space, line end or blank line that would be left over.
fn with_its_gap(text: &str, place: Range<usize>) -> Range<usize> {
    let (head, tail) = around(text, &place);
    if !fills_lines(text, &place) {
        return match head.strip_suffix(' ') {
            _ if tail.starts_with(' ') => place.start..place.end + 1,
            shorter => shorter.unwrap_or(head).len()..place.end,
        };
    }
    let head = head.trim_end_matches(|it| it != '\n');
    let mut after = tail.split_inclusive('\n');
    let end = place.end + after.next().map_or(0, str::len);
    let is_blank = |line: &str| line.trim().is_empty();
    match (head.split_inclusive('\n').next_back(), after.next()) {
        (above, Some(below)) if above.is_none_or(is_blank) && is_blank(below) => {
            head.len()..end + below.len()
        }
        (Some(above), None) if is_blank(above) => head.len() - above.len()..end,
        _ => head.len()..end,
    }
}

/// The one place where `wanted` stands in whole words, however either is wrapped and spaced.
fn find_once(text: &str, wanted: &str) -> Result<Range<usize>, Mismatch> {
    let ((words, offsets), (wanted, _)) = (squeezed(text), squeezed(wanted));
    let is_inside_word = |at: usize| {
        let pair = at.checked_sub(1).and_then(|before| words.as_bytes().get(before..=at));
        pair.is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
    };
    let place = |(start, found): (usize, &str)| {
        let end = start + found.len();
        let place = *offsets.get(start)?..offsets.get(end.checked_sub(1)?)? + 1;
        (!found.is_empty() && !is_inside_word(start) && !is_inside_word(end)).then_some(place)
    };
    let first = words.match_indices(&wanted).find_map(place).ok_or(Mismatch::Absent)?;
    let line = |place: &Range<usize>| around(text, place).0.matches('\n').count() + 1;
    match words.rmatch_indices(&wanted).find_map(place) {
        Some(last) if last != first => Err(Mismatch::Twice(line(&first), line(&last))),
        _ => Ok(first),
    }
}

/// The words with one space between them, and for each of those bytes its offset in `text`.
fn squeezed(text: &str) -> (String, Vec<usize>) {
    let (mut words, mut offsets) = (String::new(), Vec::new());
    for (offset, character) in text.trim_end().char_indices() {
        let kept = match character.is_whitespace() {
            true if words.is_empty() || words.ends_with(' ') => continue,
            true => ' ',
            false => character,
        };
        words.push(kept);
        offsets.extend(offset..offset + kept.len_utf8());
    }
    (words, offsets)
}

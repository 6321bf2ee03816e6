//! Folds text to its bare words: lower case, without accents or markup, one space between.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use vetogate_text::without_bom;

use super::markup::{self, Break, Markup};

const ABBREVIATIONS: [&str; 12] =
    ["approx", "dr", "est", "mr", "mrs", "ms", "no", "nr", "ph", "prof", "st", "vs"];

/// The words of `text` as matching sees them, with one space between.
pub fn words(text: &str) -> String {
    Folded::of(text).text.replace('\n', " ")
}

/// Whether a full stop after `text` would be an abbreviation's, or an initial's.
pub fn ends_in_abbreviation(text: &str) -> bool {
    const LONGEST: usize = 8;
    let tail = text.get(text.ceil_char_boundary(text.len().saturating_sub(LONGEST))..);
    let word = tail.and_then(|it| it.rsplit([' ', '\n', '.', '(']).next()).unwrap_or_default();
    let is_initial = word.len() == 1 && word.starts_with(char::is_alphabetic);
    is_initial || ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[derive(Default)]
pub(super) struct Folded {
    /// A line end comes before each aside, such as an image's alt text.
    pub text: String,
    /// Where a sentence or a block starts.
    pub stops: Vec<usize>,
    /// Where markup stood inside a word.
    seams: Vec<usize>,
    /// Offsets in `text` and in the source, from which the two run in step.
    anchors: Vec<(usize, usize)>,
    pending: Option<Break>,
}

impl Folded {
    pub fn of(source: &str) -> Self {
        let mut folded = Self { text: String::with_capacity(source.len()), ..Self::default() };
        let mut asides = Vec::new();
        folded.add(source, 0, Some(&mut asides));
        for aside in asides.into_iter().filter(|aside| !aside.is_empty()) {
            folded.text.push('\n');
            folded.pending = None;
            folded.add(source.get(aside.clone()).unwrap_or_default(), aside.start, None);
        }
        folded
    }

    /// Whether a word starts or ends at this offset.
    pub fn is_edge(&self, at: usize) -> bool {
        let Some((before, after)) = self.text.split_at_checked(at) else { return false };
        let is_inside = |side: Option<char>| side.is_some_and(|it| it > ' ' && is_spaced(it));
        !(is_inside(before.chars().next_back()) && is_inside(after.chars().next()))
            || self.seams.binary_search(&at).is_ok()
    }

    /// The part of `source` that was folded to `span`.
    pub fn span_in(&self, source: &str, span: Range<usize>) -> Range<usize> {
        let offset = |at: usize| {
            let anchor = self.anchors.partition_point(|&(own, _)| own <= at).checked_sub(1);
            anchor.and_then(|it| self.anchors.get(it)).map_or(0, |(own, theirs)| theirs + at - own)
        };
        let start = source.floor_char_boundary(offset(span.start));
        start..source.ceil_char_boundary(offset(span.end.saturating_sub(1)) + 1).max(start)
    }

    /// `base` is where `source` starts in the whole. Without `asides`, there is no markup in it.
    fn add(&mut self, source: &str, base: usize, mut asides: Option<&mut Vec<Range<usize>>>) {
        // In a page, only tags say where a paragraph ends.
        let is_page = without_bom(source).trim_ascii_start().starts_with('<');
        let (mut rest, mut line) = (source, source);
        while let Some(character) = rest.chars().next() {
            let at = base + source.len() - rest.len();
            let mut length = plain_length(rest.as_bytes());
            if length > 0 {
                self.push_plain(rest.get(..length).unwrap_or_default(), at);
            } else if let Some((found, asides)) = markup_at(rest).zip(asides.as_deref_mut()) {
                asides.extend(found.asides.iter().map(|it| at + it.start..at + it.end));
                self.note(found.breaks);
                length = found.length;
            } else if let Some((escaped, meant)) = markup::escape(rest) {
                length = escaped;
                let after = rest.get(length..).unwrap_or_default();
                meant.chars().for_each(|character| self.character(character, at, after));
            } else {
                length = character.len_utf8();
                let after = rest.get(length..).unwrap_or_default();
                if character == '\n' && !is_page {
                    let is_apart = is_heading(line) || starts_block(after);
                    self.note(if is_apart { Break::Stop } else { Break::Space });
                    line = after;
                } else {
                    self.character(character, at, after);
                }
            }
            rest = rest.get(length..).unwrap_or_default();
        }
    }

    fn character(&mut self, character: char, at: usize, after: &str) {
        if character.is_ascii() {
            return self.simple(character, at, after);
        }
        // A footnote's raised digit, or ™, is no part of the word before it.
        if !character.is_alphabetic() && !is_invisible(character) {
            self.note(Break::Seam);
        }
        decompose_compatible(character, |part| self.simple(part, at, after));
    }

    /// Takes a character that does not decompose.
    fn simple(&mut self, character: char, at: usize, after: &str) {
        let next = after.chars().next().unwrap_or(' ');
        let is_in_word = self.pending.is_none();
        let is_in_number =
            || is_in_word && self.text.ends_with(char::is_numeric) && next.is_ascii_digit();
        match character {
            ' ' => self.note(Break::Space),
            '.' if is_in_number() => self.push('.', at),
            ',' if is_in_number() && after.bytes().take_while(u8::is_ascii_digit).count() == 3 => {}
            '.' if ends_in_abbreviation(&self.text) => self.note(Break::Space),
            '.' | '!' | '?' if !next.is_alphanumeric() => self.note(Break::Stop),
            '|' | '。' | '•' => self.note(Break::Stop),
            '_' if is_in_word && next.is_alphanumeric() => self.note(Break::Space),
            '*' | '_' | '~' | '`' | '[' | ']' | '\\' => self.note(Break::Seam),
            '&' => self.token("and", at),
            '#' if next.is_ascii_digit() => self.token("#", at),
            '+' if next == '+' || self.text.ends_with('+') && is_in_word => self.push('+', at),
            '%' | '$' | '£' | '¥' | '\u{20a0}'..='\u{20c0}' => {
                self.token(character.encode_utf8(&mut [0; 4]), at);
            }
            'ʼ' | 'ʻ' => self.note(Break::Space),
            _ if is_invisible(character) => {}
            // By way of upper case, ß meets ss and ς meets σ.
            _ if character.is_alphanumeric() || is_combining_mark(character) => {
                let lower = character.to_lowercase().flat_map(char::to_uppercase);
                lower.flat_map(char::to_lowercase).for_each(|letter| self.push(letter, at));
            }
            _ => self.note(Break::Space),
        }
    }

    fn note(&mut self, gap: Break) {
        self.pending = self.pending.max(Some(gap));
    }

    /// A sign that means something, as a word of its own.
    fn token(&mut self, token: &str, at: usize) {
        self.note(Break::Space);
        token.chars().for_each(|letter| self.push(letter, at));
        self.note(Break::Space);
    }

    fn push(&mut self, letter: char, at: usize) {
        self.begin(letter, at);
        self.text.push(letter);
    }

    fn push_plain(&mut self, plain: &str, at: usize) {
        self.begin('a', at);
        let start = self.text.len();
        self.text.push_str(plain);
        if let Some(added) = self.text.get_mut(start..) {
            added.make_ascii_lowercase();
        }
    }

    /// Settles the gap before `letter`, which is at `at` in the source.
    fn begin(&mut self, letter: char, at: usize) {
        let last = self.text.chars().next_back().filter(|last| *last != '\n');
        match self.pending.take().zip(last) {
            None => {}
            Some((Break::Seam, _)) => self.seams.push(self.text.len()),
            Some((gap, last)) => {
                // Chinese, Japanese and Thai may be wrapped between any two letters.
                if is_spaced(last) && is_spaced(letter) {
                    self.text.push(' ');
                }
                self.stops.extend((gap == Break::Stop).then_some(self.text.len()));
            }
        }
        let own = self.text.len();
        if self.anchors.last().is_none_or(|(before, theirs)| theirs + own - before != at) {
            self.anchors.push((own, at));
        }
    }
}

/// How many bytes are ASCII letters and digits with single spaces between, which most text is.
fn plain_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    for (index, byte) in bytes.iter().enumerate() {
        if byte.is_ascii_alphanumeric() {
            length = index + 1;
        } else if *byte != b' ' || index != length || index == 0 {
            break;
        }
    }
    length
}

fn markup_at(text: &str) -> Option<Markup> {
    match text.as_bytes().first()? {
        b'<' => markup::tag(text).or_else(|| markup::comment(text)),
        b']' => markup::link_target(text),
        _ => None,
    }
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

/// Whether a line of Markdown is empty, a heading or an item of a list.
fn starts_block(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '\r', '>']);
    ["\n", "- ", "* ", "+ "].iter().any(|start| line.starts_with(start)) || is_heading(line)
}

/// Accents, soft hyphens, and what has no width.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// Whether the letter's script sets its words apart with spaces, and joins nothing to them.
fn is_spaced(letter: char) -> bool {
    !matches!(letter, '\u{e00}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}'
        | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..)
}

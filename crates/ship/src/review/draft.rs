//! The text of a draft as its reader sees it, in any format, with its offsets in the file.

use std::ops::Range;

use vetogate_policy::claims::{ends_in_abbreviation, words};

use crate::source_map::SourceMap;

#[derive(Default)]
pub(super) struct ParsedDraft {
    /// What offsets refer to: the file, or for an e-mail its decoded parts.
    pub source: String,
    /// The fields that are filled in, by their [`words`].
    pub fields: Vec<String>,
    pub blocks: Vec<TextBlock>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Body,
    Heading(u8),
    /// A title, a description, or a second version of the body. It does not count in lengths.
    Aside,
}

/// A paragraph, a heading, an item or a cell, without markup and code.
#[derive(Default)]
pub(super) struct TextBlock {
    pub role: Role,
    pub text: String,
    /// It holds a link or a footnote.
    pub cites: bool,
    map: SourceMap,
}

pub(super) struct Sentence<'a> {
    pub text: &'a str,
    pub at: usize,
    pub block: &'a TextBlock,
}

impl ParsedDraft {
    pub fn begin(&mut self, role: Role) {
        self.blocks.pop_if(|last| last.text.trim().is_empty());
        self.blocks.push(TextBlock { role, ..TextBlock::default() });
    }

    /// Adds to the last block the text that starts at `at` in the source.
    pub fn push(&mut self, text: &str, at: usize) {
        if let Some(block) = self.blocks.last_mut() {
            block.map.push(&mut block.text, text, at);
        }
    }

    pub fn cite(&mut self) {
        if let Some(block) = self.blocks.last_mut() {
            block.cites = true;
        }
    }

    /// Notes a field. Its text is reviewed too, if readers see it.
    pub fn field(&mut self, name: &str, value: &str, at: usize) {
        const SEEN: [&str; 7] =
            ["title", "subtitle", "description", "summary", "excerpt", "subject", "preheader"];
        let name = words(name);
        if SEEN.contains(&name.as_str()) {
            self.begin(Role::Aside);
            self.push(value, at);
            self.begin(Role::Body);
        }
        self.fields.extend(value.contains(char::is_alphanumeric).then_some(name));
    }

    /// Plain text, in which an empty line parts the paragraphs.
    pub fn read_plain(&mut self, text: &str, mut at: usize) {
        self.begin(Role::Body);
        for line in text.split_inclusive('\n') {
            if line.trim().is_empty() || line.trim_start().starts_with(['-', '*', '•']) {
                self.begin(Role::Body);
            }
            self.push(line, at);
            at += line.len();
        }
    }

    pub fn body(&self) -> impl Iterator<Item = &TextBlock> {
        self.blocks.iter().filter(|block| block.role != Role::Aside)
    }

    pub fn sentences(&self) -> impl Iterator<Item = Sentence<'_>> {
        self.blocks.iter().flat_map(|block| {
            sentence_spans(&block.text).into_iter().filter_map(move |span| {
                let whole = block.text.get(span.clone())?;
                let at = block.place(span.end - whole.trim_start().len());
                Some(Sentence { text: whole.trim(), at, block }).filter(|it| !it.text.is_empty())
            })
        })
    }
}

impl TextBlock {
    /// Where an offset in the text is in the source.
    pub fn place(&self, offset: usize) -> usize {
        self.map.source(offset)
    }
}

pub(super) fn count_words(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
}

/// A sentence ends at `.`, `!` or `?`, if a space follows and then no lower-case letter.
fn sentence_spans(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start) = (Vec::new(), 0);
    for (at, mark) in text.match_indices(['.', '!', '?', '。']) {
        let Some((before, rest)) = text.split_at_checked(at + mark.len()) else { continue };
        let after = rest.trim_start_matches(['"', '\'', '”', '’', ')']);
        let next = after.trim_start();
        let is_abbreviation = before.strip_suffix('.').is_some_and(ends_in_abbreviation);
        if mark == "。"
            || (next.len() < after.len()
                && !next.starts_with(char::is_lowercase)
                && !is_abbreviation)
        {
            let end = text.len() - after.len();
            spans.push(std::mem::replace(&mut start, end)..end);
        }
    }
    spans.push(start..text.len());
    spans
}

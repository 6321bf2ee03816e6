//! Finding front matter, and its top-level keys.

use crate::without_bom;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FrontMatterSyntax {
    Yaml,
    Toml,
}

#[derive(Debug, Clone, Copy)]
pub struct FrontMatter<'a> {
    pub syntax: FrontMatterSyntax,
    /// What lies between the fences, or all the rest of the page if nothing closes it.
    pub text: &'a str,
    /// The offset of what follows the closing fence, if there is one.
    pub body: Option<usize>,
    /// The offset of `text` in the page.
    start: usize,
    /// The opening fence's line, from 1.
    pub(super) line: usize,
}

/// A key at the top level, with its value as written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RawField<'a> {
    pub key: &'a str,
    /// With the lines that continue it, such as a list's items.
    pub value: &'a str,
    /// The offset of the value in the page.
    pub at: usize,
}

impl<'a> FrontMatter<'a> {
    /// A byte-order mark and blank lines may come first, and a fence may end in spaces or CRLF.
    pub fn of(page: &'a str) -> Option<Self> {
        let text = without_bom(page);
        let mut lines = (1..).zip(lines_from(page.len() - text.len(), text));
        let (line, (at, opening)) = lines.find(|(_, (_, line))| !line.trim().is_empty())?;
        let syntax = match opening.trim() {
            "---" => FrontMatterSyntax::Yaml,
            "+++" => FrontMatterSyntax::Toml,
            _ => return None,
        };
        // Once a value of several lines has begun, an indented fence is part of it.
        let mut has_block = false;
        let closing = lines.map(|(_, line)| line).find(|(_, line)| {
            has_block |= begins_block(line);
            line.trim() == opening.trim() && !(has_block && line.starts_with([' ', '\t']))
        });
        let (start, end) = (at + opening.len(), closing.map_or(page.len(), |(at, _)| at));
        let body = closing.map(|(at, line)| at + line.len());
        Some(Self { syntax, text: page.get(start..end)?, body, start, line })
    }

    /// For pages that other programs read, where any YAML or TOML may stand: what is not
    /// understood is skipped. [`Self::fields`] refuses it.
    pub fn raw_fields(&self) -> Vec<RawField<'a>> {
        let separator = if self.syntax == FrontMatterSyntax::Yaml { ':' } else { '=' };
        let mut raw_fields: Vec<RawField<'a>> = Vec::new();
        for (at, line) in lines_from(self.start, self.text) {
            let pair = line.split_once(separator);
            if let Some((key, value)) = pair.filter(|_| line.starts_with(char::is_alphanumeric)) {
                raw_fields.push(RawField { key: key.trim_end(), value, at: at + key.len() + 1 });
            } else if let Some(last) =
                raw_fields.last_mut().filter(|_| !line.starts_with(['#', '[']))
            {
                let span = last.at - self.start..at + line.len() - self.start;
                last.value = self.text.get(span).unwrap_or(last.value);
            }
        }
        raw_fields
    }
}

/// Each line with its line break and its offset, where `text` is at `start`.
fn lines_from(start: usize, text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(start, |next, line| {
        *next += line.len();
        Some((*next - line.len(), line))
    })
}

/// YAML's `key: |` and `key: >-`, or TOML's triple quotes.
fn begins_block(line: &str) -> bool {
    let value = line.split_once([':', '=']).map_or("", |(_, value)| value.trim_start());
    ["|", ">", "\"\"\"", "'''"].iter().any(|start| value.starts_with(start))
}

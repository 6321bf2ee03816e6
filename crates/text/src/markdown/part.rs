//! One heading and the text under it.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::headings::{Heading, line_breaks};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub title: String,
    pub level: u8,
    /// The heading's line, from 1.
    pub line: usize,
    /// Without the blank lines around it.
    pub text: String,
    pub text_line: usize,
}

impl Part {
    pub(super) fn new(heading: &Heading, first_line: usize, text: &str) -> Self {
        let blank = text.split_inclusive('\n').take_while(|line| line.trim().is_empty());
        let (blank, rest) = text.split_at(blank.map(str::len).sum());
        Self {
            title: heading.title.trim().to_owned(),
            level: heading.level,
            line: heading.line,
            text: rest.trim_end().to_owned(),
            text_line: first_line + line_breaks(blank),
        }
    }

    /// Whether this is its title, in any case and whatever the spacing and punctuation.
    pub fn is(&self, title: &str) -> bool {
        same_title(&self.title, title)
    }

    /// Each line with its number in the file.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.text_line..).zip(self.text.lines())
    }

    /// What is inside the fence, if the text is one fenced block, and otherwise the text.
    pub fn unfenced(&self) -> &str {
        let Some((Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), span)) =
            Parser::new(&self.text).into_offset_iter().next()
        else {
            return &self.text;
        };
        let inside = self.text.split_once('\n').filter(|_| span.end == self.text.len());
        inside.map_or(&self.text, |(_, rest)| rest.rsplit_once('\n').map_or("", |(code, _)| code))
    }

    /// The text without `<!-- comments -->`, in which a skeleton keeps its hints.
    pub fn prose(&self) -> String {
        self.uncommented().trim().to_owned()
    }

    /// Each line that says something, with its number, less its bullet and backticks.
    pub fn items(&self) -> Vec<(usize, String)> {
        let item = |(number, line): (usize, &str)| {
            let line = line.trim();
            let bulleted = line.strip_prefix(['-', '*', '+']);
            let rest = bulleted.filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
            let line = rest.unwrap_or(line).trim_start();
            let code = line.strip_prefix('`').and_then(|it| it.strip_suffix('`'));
            let line = code.filter(|it| !it.contains('`')).unwrap_or(line);
            (!line.is_empty() && !line.starts_with("```")).then(|| (number, line.to_owned()))
        };
        (self.text_line..).zip(self.uncommented().lines()).filter_map(item).collect()
    }

    /// A comment leaves its line breaks, so that every line keeps its number.
    fn uncommented(&self) -> String {
        let (mut kept, mut rest) = (String::new(), self.text.as_str());
        while let Some((before, opened)) = rest.split_once("<!--")
            && let Some((comment, after)) = opened.split_once("-->")
        {
            kept.push_str(before);
            kept.extend(comment.matches('\n'));
            rest = after;
        }
        kept + rest
    }
}

pub(super) fn same_title(one: &str, other: &str) -> bool {
    let letters = |title| str::chars(title).filter(|it| it.is_alphanumeric());
    letters(one).flat_map(char::to_lowercase).eq(letters(other).flat_map(char::to_lowercase))
}

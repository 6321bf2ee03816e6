//! Markdown as people save it: front matter, and sections found by their headings.

mod headings;
mod part;
#[cfg(test)]
mod tests;

pub use crate::front_matter::{Field, Malformed};
use crate::front_matter::{FrontMatter, FrontMatterSyntax};
use crate::plain;
use headings::{Heading, headings, line_breaks};
pub use part::Part;

#[derive(Debug, Clone)]
pub struct Markdown {
    /// The whole of it, without a byte-order mark and with plain line ends.
    pub text: String,
    pub fields: Vec<Field>,
    body: usize,
    headings: Vec<Heading>,
}

impl Markdown {
    pub const MOST_BYTES: usize = 1 << 20;

    pub fn parse(text: &str) -> Result<Self, Malformed> {
        // In Markdown a carriage return ends a line on its own too.
        let text = plain(text.to_owned()).replace('\r', "\n");
        let matter = FrontMatter::of(&text).filter(|it| it.syntax == FrontMatterSyntax::Yaml);
        let fields = matter.map_or(Ok(Vec::new()), |it| it.fields())?;
        let body = matter.and_then(|it| it.body).unwrap_or(0);
        let headings = headings(&text, body);
        Ok(Self { text, fields, body, headings })
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// The value of a field that has exactly one.
    pub fn value(&self, key: &str) -> Option<&str> {
        match self.field(key)?.values.as_slice() {
            [only] => Some(only),
            _ => None,
        }
    }

    /// All that follows the front matter.
    pub fn body(&self) -> &str {
        self.text.get(self.body..).unwrap_or_default()
    }

    /// Every heading, with its text up to the next heading of its level or a higher one.
    pub fn sections(&self) -> Vec<Part> {
        let part = |(index, heading): (usize, &Heading)| {
            let mut later = self.headings.iter().skip(index + 1);
            self.part(heading, later.find(|next| next.level <= heading.level))
        };
        self.headings.iter().enumerate().map(part).collect()
    }

    pub fn section(&self, title: &str) -> Result<Option<Part>, Malformed> {
        let mut found = self.sections().into_iter().filter(|part| part.is(title));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => Err(twice(title, first.line, second.line)),
            (first, _) => Ok(first),
        }
    }

    /// The sections with these titles, where any other heading is part of the text.
    pub fn split(&self, titles: &[&str]) -> Result<Vec<Part>, Malformed> {
        let mut found: Vec<&Heading> = Vec::new();
        for heading in &self.headings {
            let is_it = |title: &str| part::same_title(title, &heading.title);
            let Some(title) = titles.iter().find(|title| is_it(title)) else { continue };
            if let Some(first) = found.iter().find(|earlier| is_it(&earlier.title)) {
                return Err(twice(title, first.line, heading.line));
            }
            found.push(heading);
        }
        let ends = found.iter().skip(1).map(|next| Some(*next)).chain([None]);
        Ok(found.iter().zip(ends).map(|(heading, next)| self.part(heading, next)).collect())
    }

    fn part(&self, heading: &Heading, next: Option<&Heading>) -> Part {
        let end = next.map_or(self.text.len(), |next| next.span.start);
        let own = self.text.get(heading.span.clone()).unwrap_or_default();
        let text = self.text.get(heading.span.end..end).unwrap_or_default();
        Part::new(heading, heading.line + line_breaks(own), text)
    }
}

fn twice(title: &str, first: usize, line: usize) -> Malformed {
    Malformed { line, why: format!("there is a section \"{title}\" on line {first} already") }
}

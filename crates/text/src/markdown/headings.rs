//! Finding the headings of a page.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

#[derive(Debug, Clone)]
pub(super) struct Heading {
    pub title: String,
    pub level: u8,
    pub line: usize,
    pub span: Range<usize>,
}

pub(super) fn line_breaks(text: &str) -> usize {
    text.bytes().filter(|byte| *byte == b'\n').count()
}

/// The headings from `body` on that stand by themselves, and not in code, a quote or a list.
pub(super) fn headings(text: &str, body: usize) -> Vec<Heading> {
    let mut found: Vec<Heading> = Vec::new();
    let (mut depth, mut is_in_heading) = (0_usize, false);
    let (mut line, mut counted) = (1, 0);
    for (event, span) in Parser::new(text.get(body..).unwrap_or_default()).into_offset_iter() {
        match (event, found.last_mut()) {
            (Event::Start(Tag::Heading { level, .. }), _) if depth == 0 => {
                let span = body + span.start..body + span.end;
                line += line_breaks(text.get(counted..span.start).unwrap_or_default());
                (counted, depth, is_in_heading) = (span.start, 1, true);
                found.push(Heading { title: String::new(), level: level as u8, line, span });
            }
            (Event::Start(_), _) => depth += 1,
            (Event::End(_), _) => {
                depth = depth.saturating_sub(1);
                is_in_heading &= depth > 0;
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) if is_in_heading => {
                heading.title.push_str(&words);
            }
            (Event::SoftBreak, Some(heading)) if is_in_heading => heading.title.push(' '),
            _ => {}
        }
    }
    found
}

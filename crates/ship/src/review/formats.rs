//! Reads Markdown, HTML and e-mail into a [`ParsedDraft`].

use std::cell::{Cell, RefCell};

use html_escape::decode_html_entities;
use lol_html::html_content::Element;
use lol_html::{RewriteStrSettings, doc_text, element, rewrite_str, text};
use mail_parser::MessageParser;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use vetogate_text::front_matter::FrontMatter;

use super::draft::{ParsedDraft, Role};
use crate::Medium;

impl ParsedDraft {
    pub fn read(medium: Medium, text: &str) -> Self {
        let mut draft = Self { source: text.to_owned(), ..Self::default() };
        let start = if medium == Medium::Mail { 0 } else { draft.read_front_matter(text) };
        let body = text.get(start..).unwrap_or_default();
        match medium {
            Medium::Markdown => draft.read_markdown(body, start),
            Medium::Html => draft.read_html(body, start),
            Medium::Mail => draft.read_mail(body),
            _ => draft.read_plain(body, start),
        }
        draft
    }

    /// Returns where the body starts. A `---` that nothing closes is a rule, and part of the body.
    fn read_front_matter(&mut self, text: &str) -> usize {
        let Some(matter @ FrontMatter { body: Some(body), .. }) = FrontMatter::of(text) else {
            return 0;
        };
        for field in matter.raw_fields() {
            self.field(field.key, field.value, field.at);
        }
        body
    }

    fn read_markdown(&mut self, text: &str, base: usize) {
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
        let mut is_hidden = false;
        self.begin(Role::Body);
        for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
            let at = base + span.start;
            match event {
                Event::Start(Tag::Heading { level, .. }) => self.begin(Role::Heading(level as u8)),
                Event::Start(Tag::HtmlBlock) => self.read_html(text.get(span).unwrap_or(""), at),
                Event::Start(Tag::CodeBlock(_) | Tag::Image { .. }) => is_hidden = true,
                Event::End(TagEnd::CodeBlock | TagEnd::Image) => is_hidden = false,
                Event::Start(Tag::Paragraph | Tag::Item | Tag::TableCell)
                | Event::End(TagEnd::Heading(_)) => self.begin(Role::Body),
                Event::Start(Tag::Link { .. }) | Event::FootnoteReference(_) => self.cite(),
                Event::Text(words) if !is_hidden => self.push(&words, at),
                Event::SoftBreak | Event::HardBreak => self.push(" ", at),
                Event::InlineHtml(tag) if tag.starts_with("<br") => self.push(" ", at),
                Event::InlineHtml(tag) if tag.starts_with("<a ") => self.cite(),
                _ => {}
            }
        }
    }

    fn read_html(&mut self, page: &str, base: usize) {
        const BLOCKS: &str = "p, div, li, td, th, dt, dd, blockquote, figcaption, section, article, \
            header, footer, nav, main, button, summary, hr, h1, h2, h3, h4, h5, h6";
        self.begin(Role::Body);
        let draft = RefCell::new(self);
        // What the handlers for elements have learnt about the text that comes next.
        let (is_hidden, is_title, is_heading) =
            (Cell::new(false), Cell::new(false), Cell::new(false));
        let start_of = |element: &Element<'_, '_>| base + element.source_location().bytes().start;
        let flag = |cell: &Cell<bool>| {
            cell.set(true);
            Ok(())
        };
        let settings = RewriteStrSettings::new()
            .with_strict(false)
            .append_element_content_handler(element!(BLOCKS, |element| {
                let level = element.tag_name().strip_prefix('h').and_then(|it| it.parse().ok());
                draft.borrow_mut().begin(level.map_or(Role::Body, Role::Heading));
                Ok(())
            }))
            .append_element_content_handler(element!("br, a[href], meta[content]", |element| {
                let (mut draft, at) = (draft.borrow_mut(), start_of(element));
                let value = |key| element.get_attribute(key);
                match value("name").or_else(|| value("property")).zip(value("content")) {
                    Some((name, text)) => draft.field(&name, &decode_html_entities(&text), at),
                    None if element.tag_name() == "a" => draft.cite(),
                    None => draft.push(" ", at),
                }
                Ok(())
            }))
            .append_element_content_handler(text!("script, style, pre, code", |_| flag(&is_hidden)))
            .append_element_content_handler(text!("title", |_| flag(&is_title)))
            .append_element_content_handler(text!("h1, h2, h3, h4, h5, h6", |_| flag(&is_heading)))
            .append_document_content_handler(doc_text!(|chunk| {
                let (mut draft, words) = (draft.borrow_mut(), decode_html_entities(chunk.as_str()));
                let at = base + chunk.source_location().bytes().start;
                let was_heading = draft.blocks.last().is_some_and(|it| it.role != Role::Body);
                if !is_heading.take() && was_heading {
                    draft.begin(Role::Body);
                }
                match (is_hidden.take(), is_title.take()) {
                    (true, _) => {}
                    (false, true) => draft.field("title", &words, at),
                    (false, false) => draft.push(&words, at),
                }
                Ok(())
            }));
        // No handler fails, and without strictness the parser takes any text.
        let _ = rewrite_str(page, settings);
    }

    /// Parts are decoded in order, and the first is padded so that its line numbers match the file.
    fn read_mail(&mut self, text: &str) {
        let Some(mail) = MessageParser::default().parse(text) else {
            return self.read_plain(text, 0);
        };
        let lines_before = |end: usize| text.bytes().take(end).filter(|it| *it == b'\n').count();
        self.source.clear();
        for header in mail.headers() {
            let raw = text.get(header.offset_start() as usize..header.offset_end() as usize);
            let value = header.value().as_text().or(raw).unwrap_or_default().trim();
            self.source.extend([header.name(), ": "]);
            self.field(header.name(), value, self.source.len());
            self.source.extend([value, "\n"]);
        }
        let mut is_first = true;
        for part in &mail.parts {
            let Some(body) = part.text_contents() else { continue };
            if is_first {
                let line = lines_before(part.raw_body_offset() as usize);
                let missing = line.saturating_sub(self.source.matches('\n').count());
                self.source.push_str(&"\n".repeat(missing));
            }
            self.begin(Role::Body);
            let (at, known) = (self.source.len(), self.blocks.len() - 1);
            self.source.extend([body, "\n\n"]);
            if part.is_text_html() {
                self.read_html(body, at)
            } else {
                self.read_plain(body, at)
            }
            if !std::mem::take(&mut is_first) {
                self.blocks.iter_mut().skip(known).for_each(|block| block.role = Role::Aside);
            }
        }
    }
}

//! A page as a stream of tags and text, parsed by `lol_html`.
//!
//! `lol_html` allocates for every name and value that it returns, so this takes only their
//! positions from it and borrows the text from the page.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use lol_html::errors::RewritingError;
use lol_html::html_content::{Element, SourceLocation};
use lol_html::{HtmlRewriter, MemorySettings, Settings, doc_comments, doc_text, doctype, element};
use memchr::{memchr, memchr_iter};

/// Elements whose content is not markup.
const RAW: [&str; 8] =
    ["script", "style", "textarea", "title", "xmp", "iframe", "noframes", "noembed"];
/// The parser keeps each open element. This holds several hundred thousand.
const MAX_PARSER_BYTES: usize = 128 << 20;

pub(super) enum HtmlToken<'a, 'b> {
    Start(Tag<'a, 'b>),
    End(Cow<'a, str>),
    /// With its entities still encoded.
    Text(&'a str),
    Comment(&'a str),
    Doctype,
}

pub(super) struct Tag<'a, 'b> {
    /// In lower case.
    pub name: Cow<'a, str>,
    pub attributes: &'b [(&'a str, &'a str)],
    /// The content of a script, style, title or other element that holds no markup.
    pub content: &'a str,
    pub content_start: usize,
    pub closes_itself: bool,
}

impl<'a> Tag<'a, '_> {
    pub fn get(&self, name: &str) -> Option<Cow<'a, str>> {
        let found = self.attributes.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| unescaped(value))
    }

    /// Whether an attribute that lists words has this one, in any case.
    pub fn has_word(&self, name: &str, word: &str) -> bool {
        let has = |list: Cow<'_, str>| {
            list.split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(word))
        };
        self.get(name).is_some_and(has)
    }
}

pub(super) fn unescaped(text: &str) -> Cow<'_, str> {
    match memchr(b'&', text.as_bytes()) {
        Some(_) => html_escape::decode_html_entities(text),
        None => text.into(),
    }
}

/// Calls `each` with every token and its offset. Fails only if too many elements are open at once.
pub(super) fn parse<'a>(
    page: &'a str,
    mut each: impl FnMut(usize, HtmlToken<'a, '_>),
) -> Result<(), RewritingError> {
    let stream = TokenStream { page, each: &mut each, end: 0, attributes: Vec::new(), raw: None };
    let stream = RefCell::new(stream);
    let settings = Settings::new()
        .with_strict(false)
        .with_memory_settings(MemorySettings::new().with_max_allowed_memory_usage(MAX_PARSER_BYTES))
        .append_element_content_handler(element!("*", |element| {
            stream.borrow_mut().start_tag(element);
            Ok(())
        }))
        .append_document_content_handler(doc_text!(|text| {
            stream.borrow_mut().text(text.source_location().bytes());
            Ok(())
        }))
        .append_document_content_handler(doc_comments!(|comment| {
            let span = comment.source_location().bytes();
            let text = page.get(span.clone()).unwrap_or_default();
            let text = text.trim_start_matches('<').trim_end_matches('>').trim_matches(['-', '!']);
            stream.borrow_mut().emit(span, HtmlToken::Comment(text));
            Ok(())
        }))
        .append_document_content_handler(doctype!(|doctype| {
            stream.borrow_mut().emit(doctype.source_location().bytes(), HtmlToken::Doctype);
            Ok(())
        }));
    let mut parser = HtmlRewriter::new(settings, |_: &[u8]| {});
    parser.write(&without_false_raw_text(page))?;
    parser.end()?;
    let mut stream = stream.borrow_mut();
    stream.advance(page.len()..page.len());
    stream.finish_raw();
    Ok(())
}

/// `lol_html` takes all that follows `<noscript>`, or XHTML's `<title/>` and `<style/>`, for raw
/// text, which would hide the links there. It gets a copy in which those tags have another name.
fn without_false_raw_text(page: &str) -> Cow<'_, [u8]> {
    let mut bytes = Cow::from(page.as_bytes());
    for name in memchr_iter(b'<', page.as_bytes()).map(|at| at + 1) {
        let tag = page.get(name..).unwrap_or_default();
        let is = |name: &str| tag.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
        let closes_itself = || tag.split(['<', '>']).next().is_some_and(|it| it.ends_with('/'));
        if (is("noscript") || ((is("title") || is("style")) && closes_itself()))
            && let Some(letter) = bytes.to_mut().get_mut(name)
        {
            *letter = b'x';
        }
    }
    bytes
}

/// Turns the parser's callbacks into tokens.
struct TokenStream<'a, 'f> {
    page: &'a str,
    each: &'f mut dyn FnMut(usize, HtmlToken<'a, '_>),
    /// Where the last thing that the parser reported ends.
    end: usize,
    /// Those of the last start tag.
    attributes: Vec<(&'a str, &'a str)>,
    /// A start tag that is held back until its content has ended.
    raw: Option<RawElement<'a>>,
}

struct RawElement<'a> {
    at: usize,
    name: Cow<'a, str>,
    content: Range<usize>,
}

impl<'a> TokenStream<'a, '_> {
    fn slice(&self, span: Range<usize>) -> &'a str {
        self.page.get(span).unwrap_or_default()
    }

    fn start_tag(&mut self, element: &Element<'_, '_>) {
        let span = element.source_location().bytes();
        self.advance(span.clone());
        self.finish_raw();
        self.attributes.clear();
        for attribute in element.attributes() {
            let text = |at: Option<SourceLocation>| at.map_or("", |at| self.slice(at.bytes()));
            let name = text(attribute.name_source_location());
            self.attributes.push((name, text(attribute.value_source_location())));
        }
        let name = tag_name(self.slice(span.start + 1..span.end));
        let closes_itself = element.is_self_closing();
        // Browsers ignore the slash of `<script/>`, except in SVG.
        let is_empty =
            !element.can_have_content() || (closes_itself && matches!(&*name, "title" | "style"));
        if RAW.contains(&&*name) && !is_empty {
            self.raw = Some(RawElement { at: span.start, name, content: span.end..span.end });
        } else {
            let attributes = &self.attributes;
            let tag = Tag { name, attributes, content: "", content_start: span.end, closes_itself };
            (self.each)(span.start, HtmlToken::Start(tag));
        }
    }

    fn text(&mut self, span: Range<usize>) {
        if span.is_empty() {
            return;
        }
        self.advance(span.clone());
        let text = self.slice(span.clone());
        match &mut self.raw {
            Some(raw) => raw.content.end = span.end,
            None => (self.each)(span.start, HtmlToken::Text(text)),
        }
    }

    fn emit(&mut self, span: Range<usize>, token: HtmlToken<'a, '_>) {
        self.advance(span.clone());
        self.finish_raw();
        (self.each)(span.start, token);
    }

    /// Moves past `span`, and emits the end tags before it. `lol_html` has callbacks only for those
    /// that match a start tag, but all of them lie in the gaps between the things that it reports.
    fn advance(&mut self, span: Range<usize>) {
        let (start, gap) = (self.end, self.slice(self.end..span.start));
        self.end = span.end;
        for at in memchr_iter(b'<', gap.as_bytes()) {
            if let Some(tag) = gap.get(at..).and_then(|it| it.strip_prefix("</")) {
                self.finish_raw();
                (self.each)(start + at, HtmlToken::End(tag_name(tag)));
            }
        }
    }

    fn finish_raw(&mut self) {
        let Some(RawElement { at, name, content }) = self.raw.take() else { return };
        let (content_start, content) = (content.start, self.slice(content));
        let attributes = &self.attributes;
        let tag = Tag { name, attributes, content, content_start, closes_itself: false };
        (self.each)(at, HtmlToken::Start(tag));
    }
}

/// The name at the start of `tag`, in lower case.
fn tag_name(tag: &str) -> Cow<'_, str> {
    let end = tag.bytes().position(|it| matches!(it, b'>' | b'/') || it.is_ascii_whitespace());
    let name = tag.get(..end.unwrap_or(tag.len())).unwrap_or_default();
    match name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        true => name.to_ascii_lowercase().into(),
        false => name.into(),
    }
}

#[cfg(test)]
mod tests;

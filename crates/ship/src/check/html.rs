//! Splits HTML into tags and text as the HTML standard's tokenizer does, and copies nothing.
//!
//! Nearly all of a large site's bytes go through here. A test holds it to `lol_html`, which
//! allocates for every attribute.

use std::borrow::Cow;

use memchr::{memchr, memmem};

/// Elements whose content is not markup.
const RAW: [&str; 7] = ["script", "style", "textarea", "title", "xmp", "iframe", "noframes"];

pub(super) enum Token<'a, 'b> {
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

pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, attributes: Vec::new() }
    }

    /// The next token, and where it starts.
    pub fn next(&mut self) -> Option<(usize, Token<'a, '_>)> {
        let start = self.at;
        let token = match self.rest() {
            [] => return None,
            [b'<', letter, ..] if letter.is_ascii_alphabetic() => Token::Start(self.start_tag()),
            [b'<', b'/', letter, ..] if letter.is_ascii_alphabetic() => {
                self.at += 2;
                let name = self.name();
                self.until(b'>');
                Token::End(name)
            }
            [b'<', b'!', b'-', b'-', ..] => Token::Comment(self.comment()),
            [b'<', b'!', b'd' | b'D', ..] => {
                self.until(b'>');
                Token::Doctype
            }
            [b'<', b'!' | b'?' | b'/', ..] => Token::Comment(self.until(b'>')),
            [_, rest @ ..] => Token::Text(self.take(1 + memchr(b'<', rest).unwrap_or(rest.len()))),
        };
        Some((start, token))
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        self.text.get(self.at - length..self.at).unwrap_or_default()
    }

    fn take_while(&mut self, goes_on: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        self.take(rest.iter().position(|&byte| !goes_on(byte)).unwrap_or(rest.len()))
    }

    /// The text before the next `end`, which is passed too.
    fn until(&mut self, end: u8) -> &'a str {
        let text = self.take(memchr(end, self.rest()).unwrap_or(self.rest().len()));
        self.at += 1;
        text
    }

    fn comment(&mut self) -> &'a str {
        // The opening dashes can also close it, as in `<!-->`.
        self.at += 2;
        let rest = self.rest();
        let closes = |end: &usize| {
            rest.get(..*end).is_some_and(|it| it.ends_with(b"--") || it.ends_with(b"--!"))
        };
        let text = self.take(memchr::memchr_iter(b'>', rest).find(closes).unwrap_or(rest.len()));
        self.at += 1;
        text.trim_matches(['-', '!'])
    }

    fn name(&mut self) -> Cow<'a, str> {
        let name = self.take_while(|byte| !ends_name(byte));
        match name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => name.to_ascii_lowercase().into(),
            false => name.into(),
        }
    }

    fn start_tag(&mut self) -> Tag<'a, '_> {
        self.at += 1;
        let name = self.name();
        self.attributes.clear();
        let closes_itself = loop {
            let gap = self.take_while(|byte| byte == b'/' || byte.is_ascii_whitespace());
            if self.rest().first().is_none_or(|&byte| byte == b'>') {
                self.at += 1;
                break gap.ends_with('/');
            }
            let attribute = self.take_while(|byte| byte != b'=' && !ends_name(byte));
            let value = self.value();
            self.attributes.push((attribute, value));
        };
        let content_start = self.at;
        // In SVG, `<title/>` and `<style/>` are whole elements.
        let is_whole = closes_itself && matches!(&*name, "title" | "style");
        let content = if RAW.contains(&&*name) && !is_whole { self.raw(&name) } else { "" };
        Tag { name, attributes: &self.attributes, content, content_start, closes_itself }
    }

    fn value(&mut self) -> &'a str {
        self.take_while(|byte| byte.is_ascii_whitespace());
        if self.rest().first() != Some(&b'=') {
            return "";
        }
        self.at += 1;
        self.take_while(|byte| byte.is_ascii_whitespace());
        match self.rest().first() {
            Some(&quote @ (b'"' | b'\'')) => {
                self.at += 1;
                self.until(quote)
            }
            _ => self.take_while(|byte| byte != b'>' && !byte.is_ascii_whitespace()),
        }
    }

    fn raw(&mut self, name: &str) -> &'a str {
        let rest = self.rest();
        let closes = |start: &usize| {
            let end = start + 2 + name.len();
            rest.get(start + 2..end).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
                && rest.get(end).is_some_and(|&byte| ends_name(byte))
        };
        self.take(memmem::find_iter(rest, b"</").find(closes).unwrap_or(rest.len()))
    }
}

fn ends_name(byte: u8) -> bool {
    matches!(byte, b'>' | b'/') || byte.is_ascii_whitespace()
}

#[cfg(test)]
mod tests {
    use lol_html::{RewriteStrSettings, element, rewrite_str};

    use super::{Token, Tokens};

    const PIECES: [&str; 16] = [
        "<a href=/a/b/>",
        "<IMG\nSRC = 'a>b' alt>",
        "<p a=\"1\"b=2 / c>é < 3",
        "<!-- <a href=no> -->",
        "<!--> <b>",
        "<!-- a --!><i>",
        "<script>if (a<b) '</scripts><a href=no>'</SCRIPT >",
        "<style>a::after{content:'<a>'}</style>",
        "<textarea><a href=no></textarea>",
        "<title>a <b> c</title>",
        "<?xml version='1.0'?>",
        "<!DOCTYPE html>",
        "</p><br/>",
        "<a href=\"é\" title='\"'>",
        "<<a id=>",
        "</ <a>",
    ];

    #[test]
    fn tags_and_attributes_are_those_that_lol_html_finds() {
        for text in PIECES.iter().flat_map(|a| PIECES.map(|b| format!("{a}{b}<hr id=end>"))) {
            let mut expected = Vec::new();
            let note = element!("*", |element| {
                let attributes = element.attributes().iter().map(|it| (it.name(), it.value()));
                expected.push((element.tag_name(), attributes.collect::<Vec<_>>()));
                Ok(())
            });
            let settings = RewriteStrSettings::new().append_element_content_handler(note);
            assert!(rewrite_str(&text, settings).is_ok());

            let (mut found, mut tokens) = (Vec::new(), Tokens::new(&text));
            while let Some((_, token)) = tokens.next() {
                if let Token::Start(tag) = token {
                    let all = tag.attributes.iter().map(|it| (it.0.to_lowercase(), it.1.into()));
                    found.push((tag.name.to_string(), all.collect::<Vec<(_, String)>>()));
                }
            }
            assert_eq!(found, expected, "{text}");
        }
    }
}

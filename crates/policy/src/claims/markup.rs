//! Recognises one tag, entity or link target at the start of some text.
//!
//! The hook sees fragments, and files of any format, so no parser of whole documents would do.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem};
use vetogate_text::listed;

const INLINE: &str = "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark nobr \
    q s samp small span strike strong sub sup time tspan tt u var wbr";
/// Attributes whose value reaches a reader.
const READ: &str = "alt title content aria-label label placeholder value";
/// `&CounterClockwiseContourIntegral;`
const LONGEST_ENTITY: usize = 33;

/// What a piece of markup does to the words on either side.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Break {
    /// They may be one word or two.
    Seam,
    Space,
    /// They are in different sentences.
    Stop,
}

pub(super) struct Markup {
    pub length: usize,
    pub breaks: Break,
    /// Text inside it that a reader may still see.
    pub asides: Vec<Range<usize>>,
}

/// A start or end tag. For `<style>`, all up to its end tag.
pub(super) fn tag(text: &str) -> Option<Markup> {
    let bytes = text.as_bytes();
    let skip = |from: usize, takes: fn(&u8) -> bool| {
        from + bytes.iter().skip(from).take_while(|byte| takes(byte)).count()
    };
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-:_.@".contains(byte);
    let start = 1 + usize::from(bytes.get(1) == Some(&b'/'));
    bytes.get(start).filter(|first| first.is_ascii_alphabetic())?;
    let mut at = skip(start, |byte| byte.is_ascii_alphanumeric() || b"-:".contains(byte));
    let name = text.get(start..at)?.to_ascii_lowercase();
    bytes.get(at).filter(|next| next.is_ascii_whitespace() || b"/>".contains(next))?;

    let mut asides = Vec::new();
    loop {
        at = skip(at, |byte| byte.is_ascii_whitespace() || *byte == b'/');
        if *bytes.get(at)? == b'>' {
            break;
        }
        let key = text.get(at..skip(at, is_name)).filter(|key| !key.is_empty())?;
        at = skip(at + key.len(), u8::is_ascii_whitespace);
        if bytes.get(at) != Some(&b'=') {
            continue;
        }
        at = skip(at + 1, u8::is_ascii_whitespace);
        let value = match *bytes.get(at)? {
            quote @ (b'"' | b'\'') => at + 1..at + 1 + memchr(quote, bytes.get(at + 1..)?)?,
            _ => at..skip(at, |byte| !byte.is_ascii_whitespace() && !b"<>".contains(byte)),
        };
        at = value.end + usize::from(value.start > at);
        if listed(READ, &key.to_ascii_lowercase()) || is_contact(text.get(value.clone())?) {
            asides.push(value);
        }
    }
    if name == "style" && start == 1 {
        let rest = bytes.get(at..)?;
        at += memchr(b'<', rest).map_or(0, |next| next - 1);
    }
    let breaks = match name.as_str() {
        "br" => Break::Space,
        name if listed(INLINE, name) => Break::Seam,
        _ => Break::Stop,
    };
    Some(Markup { length: at + 1, breaks, asides })
}

/// A comment with no markup in it. It is published too, but does not part the words around it.
pub(super) fn comment(text: &str) -> Option<Markup> {
    let inside = text.strip_prefix("<!--")?.as_bytes();
    let plain = inside.get(..memchr(b'<', inside).unwrap_or(inside.len()))?;
    let words = 4..4 + memmem::find(plain, b"-->")?;
    Some(Markup { length: words.end + 3, breaks: Break::Seam, asides: vec![words] })
}

/// The `](address "title")` that ends a Markdown link.
pub(super) fn link_target(text: &str) -> Option<Markup> {
    let inside = text.strip_prefix("](")?;
    let end =
        inside.find([')', ']', '\n']).filter(|&end| inside.as_bytes().get(end) == Some(&b')'))?;
    let target = inside.get(..end)?;
    let start = if is_contact(target) { 0 } else { target.find(' ').unwrap_or(end) };
    let words = 2 + start..2 + end;
    Some(Markup { length: end + 3, breaks: Break::Seam, asides: vec![words] })
}

fn is_contact(address: &str) -> bool {
    address.starts_with("mailto:") || address.starts_with("tel:")
}

/// An HTML entity or an escape of JSON: its length, and what it stands for.
pub(super) fn escape(text: &str) -> Option<(usize, Cow<'_, str>)> {
    match text.as_bytes() {
        [b'\\', b'n' | b'r' | b't', ..] => Some((2, " ".into())),
        [b'\\', b'u', ..] => {
            let code = u32::from_str_radix(text.get(2..6)?, 16).ok()?;
            Some((6, char::from_u32(code)?.to_string().into()))
        }
        [b'&', ..] => {
            let length = 1 + text.bytes().take(LONGEST_ENTITY).position(|byte| byte == b';')?;
            let entity = text.get(..length).filter(|it| it.rfind('&') == Some(0))?;
            let decoded = html_escape::decode_html_entities(entity);
            (decoded != entity).then_some((length, decoded))
        }
        _ => None,
    }
}

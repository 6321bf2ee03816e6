//! The addresses in a style sheet, a `<style>` element or a `style` attribute.

use cssparser::{ParseError, Parser, ParserInput, Token};

use super::Check;
use super::visit::Visit;

/// Blocks are entered by recursion. Real styles nest a few deep.
const MOST_DEPTH: usize = 64;

struct Reference {
    check: Check,
    at: usize,
    address: String,
}

/// `start` is where `css` begins in the file.
pub(super) fn check(visit: &mut Visit<'_>, css: &str, start: usize) {
    let mut found = Vec::new();
    gather(&mut Parser::new(&mut ParserInput::new(css)), Check::CssUrl, false, 0, &mut found);
    // `url(#id)` means an element of whichever page uses the style.
    for Reference { check, at, address } in found {
        if !address.is_empty() && !address.starts_with('#') && !address.starts_with("%23") {
            visit.follow(check, start + at, &address);
        }
    }
}

/// `in_address` says that a string here is an address, as in `url("…")` and `image-set("…")`.
fn gather(
    parser: &mut Parser<'_, '_>,
    outer: Check,
    in_address: bool,
    depth: usize,
    found: &mut Vec<Reference>,
) {
    let mut rule = String::new();
    while let Ok(token) = parser.next().cloned() {
        let check = match rule.as_str() {
            "import" => Check::Style,
            "font-face" => Check::Font,
            _ => outer,
        };
        let at = parser.position().byte_index();
        let is_fetched = rule != "namespace";
        let mut add = |address: &str| found.push(Reference { check, at, address: address.into() });
        match &token {
            Token::AtKeyword(name) => rule = name.to_ascii_lowercase(),
            Token::Semicolon => rule.clear(),
            Token::UnquotedUrl(address) if is_fetched => add(address),
            Token::QuotedString(address) if in_address || rule == "import" => add(address),
            Token::Function(_) | Token::CurlyBracketBlock if is_fetched && depth < MOST_DEPTH => {
                let holds_address = matches!(&token, Token::Function(name)
                    if name.eq_ignore_ascii_case("url") || name.ends_with("image-set"));
                let first = found.len();
                let _ = parser.parse_nested_block(|inner| {
                    gather(inner, check, holds_address, depth + 1, found);
                    Ok::<_, ParseError<'_, ()>>(())
                });
                if token == Token::CurlyBracketBlock && std::mem::take(&mut rule) == "font-face" {
                    let sources = found.split_off(first);
                    found.extend(loaded(sources));
                }
            }
            _ => {}
        }
    }
}

/// A browser loads the first source of a font that it understands. Themes list others for
/// browsers long gone, and often leave those files out.
fn loaded(sources: Vec<Reference>) -> Option<Reference> {
    let is_obsolete = |it: &Reference| it.address.contains(".eot") || it.address.contains(".svg");
    sources.into_iter().find(|source| !is_obsolete(source))
}

//! The words of a page that a visitor reads.

use std::cell::RefCell;

use lol_html::html_content::TextType;
use lol_html::{RewriteStrSettings, doc_text, element, rewrite_str};

const BLOCKS: &str = "title, h1, h2, h3, h4, h5, h6, p, li, dt, dd, tr, td, th, br, div, pre, \
                      blockquote, figcaption, header, nav, main, section, footer";
/// Marks the start of a block. It is not a line break, since those in the source are only spacing.
const BREAK: char = '\0';

/// One block on each line, whatever the markup and the spacing.
pub(super) fn of(html: &str) -> String {
    let raw = RefCell::new(String::new());
    let settings = RewriteStrSettings::new()
        .append_element_content_handler(element!(BLOCKS, |_| {
            raw.borrow_mut().push(BREAK);
            Ok(())
        }))
        .append_document_content_handler(doc_text!(|text| {
            if matches!(text.text_type(), TextType::Data | TextType::RCData) {
                raw.borrow_mut().push_str(text.as_str());
            }
            Ok(())
        }));
    if rewrite_str(html, settings).is_err() {
        return html.to_owned();
    }
    let raw = raw.into_inner();
    let plain = html_escape::decode_html_entities(&raw);
    let lines = plain.split(BREAK).map(|block| Vec::from_iter(block.split_whitespace()).join(" "));
    lines.filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}

//! The readers of what people write: plans, proposals, the ledger, drafts and built pages.

#![no_main]

// The tokenizer is private to its crate, and needs nothing else from there.
#[allow(dead_code)]
#[path = "../../crates/ship/src/check/html/mod.rs"]
mod html;

use vetogate_authority::decisions::Sheet;
use vetogate_authority::proposal::Proposal;
use vetogate_policy::claims::{Ledger, placeholders};
use vetogate_text::markdown::Markdown;
use vetogate_text::mask;

const LEDGER: &str = include_str!("../../examples/bakery/brain/ledger.md");

fn ledger(text: &str) -> Option<Ledger> {
    Ledger::read([("ledger.md", Some(text.as_bytes().to_vec()))]).ok()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(page) = Markdown::parse(text) {
        let _ = Sheet::read(&page);
        if let Ok(proposal) = Proposal::read(&page) {
            let _ = proposal.edit.apply(Some(text));
        }
    }
    for ledger in [Some(ledger(LEDGER).unwrap()), ledger(text)].into_iter().flatten() {
        let spans = ledger.find_blocked(text).into_iter().map(|found| found.span);
        assert!(spans.chain(placeholders(text)).all(|span| text.get(span).is_some()));
    }
    mask(text);
    let _ = html::parse(text, |offset, _| assert!(text.is_char_boundary(offset)));
});

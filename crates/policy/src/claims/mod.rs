//! The claim ledger, and finding wording in text however that is typed or marked up.

mod fold;
mod ledger;
mod markup;
mod phrases;
mod placeholders;

pub use fold::{ends_in_abbreviation, words};
pub use ledger::{Blocked, BlockedMatch, Fact, Ledger, LedgerError, MAX_LEDGER_BYTES};
pub use phrases::Phrases;
pub use placeholders::placeholders;

#[cfg(test)]
mod tests;

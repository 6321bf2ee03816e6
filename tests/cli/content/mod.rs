//! The presets, the review and the claim ledger.

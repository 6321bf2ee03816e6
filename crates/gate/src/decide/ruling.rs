//! What the gate says about a call, whichever client asks.

use vetogate_authority::{AllowedCall, Permit};

#[derive(Debug)]
#[must_use]
pub enum Ruling {
    /// No objection, though there may be something for the agent to know.
    Pass {
        note: Option<String>,
    },
    /// Show this at the client's own prompt.
    Ask(String),
    Deny(String),
    /// A person has signed for it.
    Allow {
        permit: Permit<AllowedCall>,
        /// They saw this very call. If not, a scope lifted our objection, and the rest of the
        /// call is still the client's to judge.
        was_seen: bool,
        note: Option<String>,
    },
}

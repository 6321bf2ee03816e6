//! Whether a yes or a no stands.

#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod approvals;
mod damage;
mod disclosures;
mod log;
mod pause;
mod plan_endings;
mod plans;
mod proposals;
mod releases;
mod remote;
mod statuses;
mod support;
mod vetoes;

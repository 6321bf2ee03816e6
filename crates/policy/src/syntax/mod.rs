//! The kinds of value that every part of a policy file uses, and how a mistake in one is reported.

pub(crate) mod error;
pub(crate) mod patterns;
pub(crate) mod values;

//! The proof, in the type system, that a person has said yes.

use std::ops::Deref;

/// Only this crate can make one, and only from a decision that is in force at that moment.
/// Letting a call through, publishing, releasing private text and opening a red zone each take one.
#[derive(Debug, PartialEq)]
#[must_use]
pub struct Permit<T>(T);

impl<T> Permit<T> {
    pub(crate) fn new(subject: T) -> Self {
        Self(subject)
    }
}

impl<T> Deref for Permit<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

//! Answers that are worked out once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

/// A sorted map, because a hash map would cost a system call for its seed.
pub struct Memo<T>(RefCell<BTreeMap<OsString, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> Memo<T> {
    /// `work` may itself ask this memo.
    pub fn get(&self, key: impl AsRef<OsStr>, work: impl FnOnce() -> T) -> T {
        if let Some(known) = self.0.borrow().get(key.as_ref()) {
            return known.clone();
        }
        let answer = work();
        self.0.borrow_mut().insert(key.as_ref().to_owned(), answer.clone());
        answer
    }
}

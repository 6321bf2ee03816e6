//! Answers that are worked out once.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

/// A sorted map, because a hash map would cost a system call for its seed.
pub struct Memo<T> {
    answers: RefCell<BTreeMap<OsString, T>>,
    bytes: Cell<usize>,
}

/// A memo that grows past this starts afresh. A walk asks about each of its files only for a moment.
const MAX_BYTES: usize = 2 << 20;

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { answers: RefCell::default(), bytes: Cell::new(0) }
    }
}

impl<T: Clone> Memo<T> {
    pub fn known(&self, key: impl AsRef<OsStr>) -> Option<T> {
        self.answers.borrow().get(key.as_ref()).cloned()
    }

    /// `work` may itself ask this memo.
    pub fn get(&self, key: impl AsRef<OsStr>, work: impl FnOnce() -> T) -> T {
        if let Some(known) = self.known(&key) {
            return known;
        }
        let answer = work();
        self.bytes.update(|bytes| bytes + key.as_ref().len() + size_of::<(OsString, T)>());
        if self.bytes.get() > MAX_BYTES {
            self.answers.take();
            self.bytes.set(0);
        }
        self.answers.borrow_mut().insert(key.as_ref().to_owned(), answer.clone());
        answer
    }
}

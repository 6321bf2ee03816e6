//! Decisions on the disk. These files only hold and find things: [`Authority`](crate::Authority)
//! says what they mean.
//!
//! A yes is stored once, since losing it only leads to a question. A no, a use and a revocation are
//! each stored twice, so that no single file's damage or loss opens anything.

mod approvals;
mod history;
mod rebuild;
mod tallies;
mod vetoes;

use vetogate_sys::{FileError, Lock, System};

use crate::Log;
pub(crate) use approvals::{Approvals, Key, StoredApproval};
pub(crate) use tallies::Tallies;
pub use vetoes::Decided;
pub(crate) use vetoes::{Subject, Vetoes};

#[derive(Debug, Clone)]
pub(crate) struct Store {
    pub system: System,
    pub approvals: Approvals,
    pub vetoes: Vetoes,
    pub tallies: Tallies,
    pub log: Log,
}

impl Store {
    pub fn open(system: &System) -> Result<Self, FileError> {
        let store = Self {
            system: system.clone(),
            approvals: Approvals::new(system),
            vetoes: Vetoes::new(system),
            tallies: Tallies::new(system),
            log: Log::new(system),
        };
        store.rebuild_if_needed()?;
        Ok(store)
    }

    /// Whoever admits, uses or revokes a decision holds this, so those happen one at a time.
    pub fn lock(&self) -> Result<Lock, FileError> {
        self.tallies.lock()
    }
}

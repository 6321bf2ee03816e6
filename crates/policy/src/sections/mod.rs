//! The sections of a policy file beyond its rules, one module each. A module gives the section's
//! `Form` as written, compiles that to its `Section`, compares two of them, and lists the built-in
//! `RULES` that come with it.

pub mod agent;
pub mod check;
pub mod code_review;
pub mod decisions;
pub mod fanout;
pub mod github;
pub mod health;
pub mod ledger;
pub mod pin;
pub mod preset;
pub mod produce;
pub mod restore;
pub mod review;
pub mod sandbox;
pub mod ship;

use vetogate_effects::OperationKind;

use crate::built_in::{self, for_operation, stops};
use crate::policy::sections::with_sections;
use crate::{BuiltIn, Policy, PolicyChanges};

macro_rules! dispatch {
    ($($key:ident),*) => {
        pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
            $($key::compare(old, new, changes);)*
        }

        const RULES: &[&[BuiltIn]] = &[$($key::RULES),*];
    };
}

with_sections!(dispatch);

/// Every built-in rule.
pub fn built_in_rules() -> impl Iterator<Item = BuiltIn> {
    let of_operations = OperationKind::ALL.iter().copied().filter(stops).map(for_operation);
    built_in::RULES.iter().chain(RULES.iter().copied().flatten()).copied().chain(of_operations)
}

//! The data that each section of a policy file compiles to. The accepted policy is stored in this
//! form. Reading, using and comparing a section is in [`crate::sections`].

pub(crate) mod agent;
pub(crate) mod check;
pub(crate) mod code_review;
pub(crate) mod decisions;
pub(crate) mod fanout;
pub(crate) mod github;
pub(crate) mod health;
pub(crate) mod ledger;
pub(crate) mod pin;
pub(crate) mod preset;
pub(crate) mod produce;
pub(crate) mod restore;
pub(crate) mod review;
pub(crate) mod sandbox;
pub(crate) mod ship;

use serde::{Deserialize, Serialize};

/// Calls a macro with the key of every section. This is the only list of them, and its order is
/// the stored order.
macro_rules! with_sections {
    ($then:ident) => {
        $then! {
            preset, decisions, github, code_review, review, ledger, produce, check, ship, agent,
            fanout, sandbox, restore, pin, health
        }
    };
}

pub(crate) use with_sections;

macro_rules! fields {
    ($($key:ident),*) => {
        #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub(crate) struct Sections {
            $(pub $key: $key::Section,)*
        }
    };
}

with_sections!(fields);

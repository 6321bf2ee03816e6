//! The sections of a policy file beyond its rules, one module each. A module gives the section's
//! `Form` as written, the `Section` that it compiles to, how two of them compare, and the built-in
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

use serde::{Deserialize, Serialize};

use crate::file::error::Mistake;
use crate::file::form::File;
use crate::policy::Layer;
use crate::{BuiltIn, Changes, Policy};

macro_rules! sections {
    ($($key:ident),* $(,)?) => {
        #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub(crate) struct Sections {
            $(pub $key: $key::Section,)*
        }

        /// `layer` holds the file's zones, rules and signers.
        pub(crate) fn compile(file: &File, layer: &Layer) -> Result<Sections, Mistake> {
            Ok(Sections { $($key: $key::compile(&file.$key, layer)?,)* })
        }

        pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut Changes) {
            $($key::compare(old, new, changes);)*
        }

        pub(crate) const RULES: &[&[BuiltIn]] = &[$($key::RULES),*];
    };
}

sections! {
    preset, decisions, github, code_review, review, ledger, produce, check, ship, agent, fanout, sandbox, restore, pin, health,
}

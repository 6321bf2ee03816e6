//! Codex.

mod doctor;
mod export;
mod install;
mod locations;
mod protocol;
mod rules;
mod tools;
mod transcript;

use crate::description::Description;

pub(crate) const DESCRIPTION: Description = Description {
    title: "Codex",
    locations: locations::LOCATIONS,
    protocol: protocol::PROTOCOL,
    sandbox: locations::SANDBOX,
    installer: install::INSTALLER,
    hook_checks: doctor::CHECKS,
    rules: rules::RULES,
    transcripts: Some(transcript::FORMAT),
};

//! Gemini CLI.

mod doctor;
mod export;
mod install;
mod locations;
mod prompt;
mod protocol;
mod rules;
mod tools;

use crate::description::Description;

pub(crate) const DESCRIPTION: Description = Description {
    title: "Gemini CLI",
    locations: locations::LOCATIONS,
    protocol: protocol::PROTOCOL,
    sandbox: locations::SANDBOX,
    installer: install::INSTALLER,
    hook_checks: doctor::CHECKS,
    rules: rules::RULES,
    transcripts: None,
};

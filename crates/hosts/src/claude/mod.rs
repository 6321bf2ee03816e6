//! Claude Code.

mod answering_hooks;
mod config_change;
mod doctor;
mod export;
mod import;
mod install;
mod lint;
mod locations;
mod protocol;
mod rules;
mod tools;
mod transcript;

use crate::description::{Demo, Description};

pub(crate) const DESCRIPTION: Description = Description {
    title: "Claude Code",
    locations: locations::LOCATIONS,
    protocol: protocol::PROTOCOL,
    sandbox: locations::SANDBOX,
    installer: install::INSTALLER,
    hook_checks: doctor::CHECKS,
    rules: rules::RULES,
    transcripts: Some(transcript::FORMAT),
};

pub(crate) const DEMO: Demo = Demo {
    attended_variable: protocol::ATTENDED_VARIABLE,
    hook_off_command: r#"echo '{"disableAllHooks": true}' > .claude/settings.local.json"#,
    decision: "/hookSpecificOutput/permissionDecision",
    reason: "/hookSpecificOutput/permissionDecisionReason",
};

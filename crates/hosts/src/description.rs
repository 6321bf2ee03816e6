//! What must be known about a host. Nothing in it has a default.

use crate::doctor::HookChecks;
use crate::install::Installer;
use crate::locations::Locations;
use crate::protocol::Protocol;
use crate::rules::PermissionRules;
use crate::sandbox::SandboxNeeds;
use crate::transcripts::TranscriptFormat;

/// An executable links only the parts that it asks for, so the hook holds no code of the last five.
pub(crate) struct Description {
    /// The name that its makers use.
    pub title: &'static str,
    pub locations: Locations,
    pub protocol: Protocol,
    pub sandbox: SandboxNeeds,
    pub installer: Installer,
    pub hook_checks: HookChecks,
    pub rules: PermissionRules,
    /// `None` where past sessions cannot be read.
    pub transcripts: Option<TranscriptFormat>,
}

/// What `vetogate demo` needs in order to play a host.
pub struct Demo {
    /// Tells the hook, with `1` or `0`, whether a person is there.
    pub attended_variable: &'static str,
    /// A command with which an agent would switch the hook off.
    pub hook_off_command: &'static str,
    /// JSON pointers into the hook's answer.
    pub decision: &'static str,
    pub reason: &'static str,
}

//! A host's own checks of the hook, and those that several hosts share.

use std::process::Command;

use serde_json::Value;

use super::entry::{HookEntry, SettingsOrigin};
use super::loaded::{LoadedSettings, Loading};

pub(crate) const FAILS_OPEN: &str = "so a call runs when the hook crashes or is missing";

pub struct HookChecks {
    pub loading: Loading,
    /// The ways in which this host would skip an entry, or run a call when it fails.
    pub faults: fn(&LoadedSettings<'_>, &HookEntry<'_>) -> Vec<HookFault>,
    /// The command with which it starts an entry, and the variables that it sets for that.
    pub command: fn(&LoadedSettings<'_>, &HookEntry<'_>) -> Command,
    /// The reason, if the hook's output has the one form that this host takes for a denial.
    pub denial: fn(&Value) -> Option<&str>,
}

pub struct HookFault {
    pub what: String,
    /// `None` where running `init` again repairs it.
    pub remedy: Option<String>,
}

impl HookFault {
    pub fn new(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { what: what.into(), remedy: Some(remedy.into()) }
    }

    /// One that `init` repairs.
    pub fn in_setup(what: impl Into<String>) -> Self {
        Self { what: what.into(), remedy: None }
    }
}

/// For a host that fails closed only by `onFailure`.
pub(crate) fn lacks_on_failure(
    settings: &LoadedSettings<'_>,
    entry: &HookEntry<'_>,
) -> Option<HookFault> {
    let name = settings.name(&entry.file.path);
    let what = format!("The hook in {name} lacks `\"onFailure\": \"block\"`, {FAILS_OPEN}.");
    (entry.text("onFailure") != Some("block")).then(|| HookFault::in_setup(what))
}

/// For a host that hands every hook to a shell.
pub(crate) fn ignored_arguments(
    title: &str,
    settings: &LoadedSettings<'_>,
    entry: &HookEntry<'_>,
) -> Option<HookFault> {
    let what = format!("{title} ignores the hook's `args` in {}.", settings.name(&entry.file.path));
    entry.handler.get("args").map(|_| HookFault::in_setup(what))
}

/// For a host that loads a project's `settings.json` only when it starts at the root.
pub(crate) fn at_root_only(
    settings: &LoadedSettings<'_>,
    entry: &HookEntry<'_>,
) -> Option<HookFault> {
    let file = entry.file;
    (file.origin == SettingsOrigin::Project && file.path.ends_with("settings.json")).then(|| {
        HookFault::in_setup(format!(
            "The hook is only in {}, which is not loaded by a session that starts in a subfolder.",
            settings.name(&file.path)
        ))
    })
}

pub(crate) fn in_bash(entry: &HookEntry<'_>) -> Command {
    let mut bash = Command::new("bash");
    bash.args(["-c", entry.command()]);
    bash
}

pub(crate) fn nested_denial(output: &Value) -> Option<&str> {
    let nested = output.get("hookSpecificOutput").filter(|it| it.get("hookEventName").is_some())?;
    stated_denial(nested, "permissionDecision", "permissionDecisionReason")
}

/// The reason of a denial that has these two keys.
pub(crate) fn stated_denial<'a>(
    output: &'a Value,
    decision: &str,
    reason: &str,
) -> Option<&'a str> {
    let reason = output.get(reason)?.as_str().filter(|reason| !reason.trim().is_empty())?;
    (output.get(decision)? == "deny").then_some(reason)
}

//! How Gemini CLI starts a hook, and the ways in which it can lose one.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use vetogate_sys::files::resolved;
use vetogate_text::duration;

use super::locations::LOCATIONS;
use crate::doctor::{
    FAILS_OPEN, HookChecks, HookEntry, HookFault, LoadedSettings, Loading, SettingsFile,
    at_root_only, ignored_arguments, in_bash, stated_denial,
};

const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) const CHECKS: HookChecks = HookChecks {
    loading: Loading {
        plugins: |_| Vec::new(),
        project_only: &[],
        variables: None,
        entries: SettingsFile::nested_entries,
    },
    faults,
    command,
    denial: |output| stated_denial(output, "decision", "reason"),
};

fn command(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Command {
    let mut command = in_bash(entry);
    command.envs(["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"].map(|it| (it, settings.at.folder)));
    command
}

fn faults(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Vec<HookFault> {
    let name = settings.name(&entry.file.path);
    let fails_open = (!entry.command().contains("exit 2")).then(|| {
        HookFault::in_setup(format!(
            "The command in {name} does not turn a failure into `exit 2`, {FAILS_OPEN}."
        ))
    });
    let faults = [
        ignored_arguments("Gemini CLI", settings, entry),
        at_root_only(settings, entry),
        fails_open,
        short_timeout(settings, entry),
        untrusted_folder(settings),
    ];
    faults.into_iter().flatten().collect()
}

/// Gemini CLI runs the call when it stops waiting, so it must outlast a wait for a person.
fn short_timeout(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Option<HookFault> {
    let given = entry.handler.get("timeout").and_then(Value::as_u64);
    let timeout = given.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
    let wait = settings.at.approval_wait?;
    (timeout < wait).then(|| {
        HookFault::in_setup(format!(
            "Gemini CLI counts the hook's `timeout` in milliseconds and runs the call after {}, while an approval may take {}.",
            duration::in_words(timeout),
            duration::in_words(wait)
        ))
    })
}

/// In a folder that it does not trust, it loads no hook from settings, not even the user's.
fn untrusted_folder(settings: &LoadedSettings<'_>) -> Option<HookFault> {
    let fault = |cause: String| {
        let what =
            format!("Gemini CLI does not trust this folder, by {cause}, so it loads no hook here.");
        HookFault::new(what, "Change that, or use `/permissions` in Gemini CLI.")
    };
    distrust(settings).map(fault)
}

/// A folder that is not listed is no gap: the client then asks, or refuses to start.
fn distrust(settings: &LoadedSettings<'_>) -> Option<String> {
    let is = |name, value| settings.variable(name).is_some_and(|(set, _)| set == value);
    let forced = [("GEMINI_RESTRICTED_MODE", "true"), (TRUST_VARIABLE, "false")];
    if let Some((name, value)) = forced.into_iter().find(|&(name, value)| is(name, value)) {
        return Some(format!("`{name}={value}`"));
    }
    let is_off = settings.winning("/security/folderTrust/enabled").is_some_and(|it| *it.1 == false);
    if is_off || is(TRUST_VARIABLE, "true") {
        return None;
    }
    let file = settings.user_folder.join("trustedFolders.json");
    let listed = LOCATIONS.read(&file).ok()??;
    let covers = |(path, level): &(&String, &Value)| {
        let mut folders = Path::new(path).ancestors();
        let folder = folders.nth(usize::from(*level == "TRUST_PARENT"));
        folder.is_some_and(|folder| settings.at.folder.starts_with(resolved(folder)))
    };
    let (_, level) =
        listed.as_object()?.iter().filter(covers).max_by_key(|(path, _)| path.len())?;
    (level == "DO_NOT_TRUST").then(|| format!("`DO_NOT_TRUST` in {}", settings.name(&file)))
}

//! How Claude Code starts a hook, and the ways in which it can lose one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;
use vetogate_policy::mistyped;
use vetogate_sys::child::{Run, on_path};
use vetogate_sys::files;

use super::locations::{LOCATIONS, PLUGIN_LIST, PLUGIN_VARIABLE};
use crate::doctor::{
    FAILS_OPEN, HookChecks, HookEntry, HookFault, LoadedSettings, Loading, SettingsFile,
    SettingsOrigin, at_root_only, items, lacks_on_failure, nested_denial,
};

/// Each flag that skips hooks, and the variable that stands for it.
const MODES: [(&str, &str); 2] =
    [("--bare", "CLAUDE_CODE_SIMPLE"), ("--safe-mode", "CLAUDE_CODE_SAFE_MODE")];
const SHELL_PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
const OR_MANAGED: &str = "or run `vetogate init --managed`.";
/// A session's first tool call comes within this much of its transcript.
const MOST_READ_BYTES: usize = 4 << 20;
/// The first version that heeds `onFailure`. Earlier ones take the key and ignore it.
const FIRST_CLOSED: [u32; 3] = [2, 1, 295];
const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) const CHECKS: HookChecks = HookChecks {
    loading: Loading {
        plugins,
        project_only: &["settings.local.json"],
        variables: Some("/env"),
        entries: SettingsFile::nested_entries,
    },
    faults,
    command,
    denial: nested_denial,
};

/// The hook file of each plugin that is installed.
fn plugins(user_folder: &Path) -> Vec<(SettingsOrigin, PathBuf)> {
    let list = LOCATIONS.read(&user_folder.join(PLUGIN_LIST));
    let list = list.ok().flatten().unwrap_or_default();
    let mut found = Vec::new();
    for (name, installs) in list.get("plugins").and_then(Value::as_object).into_iter().flatten() {
        for folder in items(Some(installs)).filter_map(|it| it.get("installPath")?.as_str()) {
            let hooks = Path::new(folder).join("hooks/hooks.json");
            found.push((SettingsOrigin::Plugin(name.clone(), folder.into()), hooks));
        }
    }
    found
}

fn command(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Command {
    let mut given = vec![("CLAUDE_PROJECT_DIR", settings.at.folder)];
    if let SettingsOrigin::Plugin(_, root) = &entry.file.origin {
        given.push((PLUGIN_VARIABLE, root));
    }
    let filled = |word: &str| {
        given.iter().fold(word.to_owned(), |word, (name, path)| {
            word.replace(&format!("${{{name}}}"), &path.to_string_lossy())
        })
    };
    let (program, arguments) = match entry.arguments() {
        Some(arguments) => (filled(entry.command()), arguments.into_iter().map(filled).collect()),
        None => ("/bin/sh".into(), vec!["-c".into(), entry.command().to_owned()]),
    };
    let mut command = Command::new(program);
    command.args(arguments).envs(settings.variables()).envs(given);
    command
}

fn faults(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Vec<HookFault> {
    let (mut faults, name) = (Vec::new(), settings.name(&entry.file.path));
    if entry.handler.get("if").is_some() {
        faults
            .push(HookFault::in_setup(format!("`if` in {name} hides other calls from the hook.")));
    }
    faults.extend(at_root_only(settings, entry));
    faults.extend(lacks_on_failure(settings, entry));
    faults.extend(old_version().map(|version| {
        let first = FIRST_CLOSED.map(|part| part.to_string()).join(".");
        let what = format!("Claude Code {version} is too old to fail closed, {FAILS_OPEN}.");
        HookFault::new(what, format!("Update it to {first} or later."))
    }));
    if let SettingsOrigin::Plugin(name, _) = &entry.file.origin {
        faults.extend(disabled_plugin(settings, name));
    } else if !entry.file.is_managed() {
        faults.extend(mistyped(LOCATIONS.files, &entry.file.value).iter().map(|value| {
            let what =
                format!("Claude Code ignores all of {name}, hook included, because {value}.");
            HookFault::new(what, "Correct that value.")
        }));
    }
    if let Some((_, place)) = settings.variable(SHELL_PREFIX).filter(|it| !it.0.is_empty())
        && entry.arguments().is_none()
    {
        let what = format!(
            "`{SHELL_PREFIX}` in {place} wraps the hook, which has no `args`, and can answer for it."
        );
        faults.push(HookFault::in_setup(what));
    }
    if entry.file.is_managed() {
        return faults;
    }
    for (flag, variable) in MODES {
        let is_on =
            |(value, _): &(String, _)| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase());
        if let Some((_, place)) = settings.variable(variable).filter(is_on) {
            let what =
                format!("`{variable}` in {place} stands for `{flag}`, which skips the hook.");
            faults.push(HookFault::new(what, format!("Unset it, {OR_MANAGED}")));
        }
    }
    faults.extend(unhooked_session(settings).map(|transcript| {
        let what = format!(
            "The latest session here used tools and never called the hook, as under `--bare` or `--safe-mode`: see {}.",
            settings.name(&transcript)
        );
        HookFault::new(what, format!("Start a session without those flags, {OR_MANAGED}"))
    }));
    faults
}

fn disabled_plugin(settings: &LoadedSettings<'_>, name: &str) -> Option<HookFault> {
    let place = match settings.winning(&format!("/enabledPlugins/{name}")) {
        Some((_, enabled)) if *enabled != false => return None,
        Some((file, _)) => format!(" in {}", settings.name(&file.path)),
        None => String::new(),
    };
    let what =
        format!("The hook comes from the plugin {name}, which `enabledPlugins`{place} leaves off.");
    Some(HookFault::in_setup(what))
}

/// Finds a session that skipped the hook by a flag: its transcript began after the hook was last
/// called, and holds a tool call.
fn unhooked_session(settings: &LoadedSettings<'_>) -> Option<PathBuf> {
    let (folder, since) = (settings.at.folder, settings.at.silent_since?);
    let began = |path: &Path| path.metadata().ok()?.created().ok();
    let name = folder.to_string_lossy().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let transcripts = files::children(&settings.user_folder.join("projects").join(name)).ok()?;
    let used_tools = |path: &Path| {
        let start = files::read(path, MOST_READ_BYTES).unwrap_or_default();
        memchr::memmem::find(&start, br#""type":"tool_result""#).is_some()
    };
    transcripts.into_iter().find(|it| began(it).is_some_and(|time| time > since) && used_tools(it))
}

/// The installed version, if it cannot fail closed.
fn old_version() -> Option<String> {
    let mut client = Command::new(on_path(LOCATIONS.files.id).next()?);
    let printed = Run::new(client.arg("--version"), VERSION_TIMEOUT).output().ok()?.text();
    let version = printed.split_whitespace().next()?;
    let parts = version.split(['.', '-']).take(3).map(|part| part.parse().ok());
    (parts.collect::<Option<Vec<u32>>>()?.as_slice() < FIRST_CLOSED.as_slice())
        .then(|| version.to_owned())
}

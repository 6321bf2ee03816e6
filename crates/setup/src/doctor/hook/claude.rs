//! The ways to lose a hook that only Claude Code has.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use vetogate_gate::hook::probe;
use vetogate_hosts::Host;
use vetogate_policy::mistyped;
use vetogate_sys::files;

use super::Fault;
use super::settings::{Entry, Settings, Source};
use crate::installed::Installed;

/// Each flag that skips hooks, and the variable that stands for it.
const MODES: [(&str, &str); 2] =
    [("--bare", "CLAUDE_CODE_SIMPLE"), ("--safe-mode", "CLAUDE_CODE_SAFE_MODE")];
const SHELL_PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
const OR_MANAGED: &str = "or run `vetogate init --managed`.";
/// A session's first tool call comes within this much of its transcript.
const MOST_READ_BYTES: usize = 4 << 20;

pub fn faults(settings: &Settings<'_>, entry: &Entry<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    if let Source::Plugin(name, _) = &entry.file.source {
        faults.extend(disabled_plugin(settings, name));
    } else if !entry.file.is_managed() {
        let name = settings.subject.name(&entry.file.path);
        faults.extend(mistyped(vetogate_effects::hosts::CLAUDE, &entry.file.value).iter().map(
            |value| {
                let what =
                    format!("Claude Code ignores all of {name}, hook included, because {value}.");
                Fault::new(what, "Correct that value.")
            },
        ));
    }
    if let Some((_, place)) = settings.variable(SHELL_PREFIX).filter(|it| !it.0.is_empty())
        && entry.arguments().is_none()
    {
        let what = format!(
            "`{SHELL_PREFIX}` in {place} wraps the hook, which has no `args`, and can answer for it."
        );
        faults.push(Fault::in_setup(what));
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
            faults.push(Fault::new(what, format!("Unset it, {OR_MANAGED}")));
        }
    }
    faults.extend(unheard_session(settings).map(|transcript| {
        let what = format!(
            "The latest session here used tools and never called the hook, as under `--bare` or `--safe-mode`: see {}.",
            settings.subject.name(&transcript)
        );
        Fault::new(what, format!("Start a session without those flags, {OR_MANAGED}"))
    }));
    faults
}

fn disabled_plugin(settings: &Settings<'_>, name: &str) -> Option<Fault> {
    let place = match settings.winning(&format!("/enabledPlugins/{name}")) {
        Some((_, enabled)) if *enabled != false => return None,
        Some((file, _)) => format!(" in {}", settings.subject.name(&file.path)),
        None => String::new(),
    };
    let what =
        format!("The hook comes from the plugin {name}, which `enabledPlugins`{place} leaves off.");
    Some(Fault::in_setup(what))
}

/// A flag leaves no setting behind, but its session leaves a transcript that began after the hook
/// was last called.
fn unheard_session(settings: &Settings<'_>) -> Option<PathBuf> {
    let (system, folder) = (&settings.subject.system, settings.subject.folder());
    let set_up = fs::metadata(Installed::record(system)).and_then(|it| it.modified()).ok();
    let began = |path: &Path| -> Option<SystemTime> { path.metadata().ok()?.created().ok() };
    // An earlier version of the hook may have been called without leaving a note.
    let installed = || began(&std::env::current_exe().ok()?);
    let heard = probe::last_call(system, Host::Claude).map(|time| time + probe::LAG);
    let heard = heard.or_else(installed)?.max(set_up?);
    let name = folder.to_string_lossy().replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    let transcripts = files::children(&settings.user_folder.join("projects").join(name)).ok()?;
    let used_tools = |path: &Path| {
        let start = files::read(path, MOST_READ_BYTES).unwrap_or_default();
        memchr::memmem::find(&start, br#""type":"tool_result""#).is_some()
    };
    transcripts.into_iter().find(|it| began(it).is_some_and(|time| time > heard) && used_tools(it))
}

//! Whether a call is blocked when the hook itself fails.

use std::process::Command;
use std::time::Duration;

use vetogate_hosts::Host;
use vetogate_sys::child::Run;
use vetogate_text::duration;

use super::Fault;
use super::settings::{Entry, Settings};
use crate::hook::on_path;

/// The first Claude Code that heeds `onFailure`. Earlier ones take the key and ignore it.
const FIRST_CLOSED: [u32; 3] = [2, 1, 295];
const TIMEOUT: Duration = Duration::from_secs(10);
const GEMINI_DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub fn faults(settings: &Settings<'_>, entry: &Entry<'_>) -> Vec<Fault> {
    let (host, name) = (settings.host, settings.subject.name(&entry.file.path));
    let runs = "so a call runs when the hook crashes or is missing";
    let mut faults = Vec::new();
    if host == Host::Gemini {
        if !entry.command().contains("exit 2") {
            let what =
                format!("The command in {name} does not turn a failure into `exit 2`, {runs}.");
            faults.push(Fault::in_setup(what));
        }
        faults.extend(short_timeout(settings, entry));
    } else if entry.text("onFailure") != Some("block") {
        let what = format!("The hook in {name} lacks `\"onFailure\": \"block\"`, {runs}.");
        faults.push(Fault::in_setup(what));
    }
    if let Some(version) = (host == Host::Claude).then(old_claude).flatten() {
        let first = FIRST_CLOSED.map(|part| part.to_string()).join(".");
        let what = format!("Claude Code {version} is too old to fail closed, {runs}.");
        faults.push(Fault::new(what, format!("Update it to {first} or later.")));
    }
    faults
}

/// Gemini CLI runs the call when it stops waiting, so it must outlast a wait for a person.
fn short_timeout(settings: &Settings<'_>, entry: &Entry<'_>) -> Option<Fault> {
    let given = entry.handler.get("timeout").and_then(serde_json::Value::as_u64);
    let timeout = given.map_or(GEMINI_DEFAULT_TIMEOUT, Duration::from_millis);
    let wait = settings.subject.project.as_ref()?.policy.approvals().wait;
    (timeout < wait).then(|| {
        Fault::in_setup(format!(
            "Gemini CLI counts the hook's `timeout` in milliseconds and runs the call after {}, while an approval may take {}.",
            duration::in_words(timeout),
            duration::in_words(wait)
        ))
    })
}

fn old_claude() -> Option<String> {
    let mut client = Command::new(on_path(Host::Claude.id()).next()?);
    let printed = Run::new(client.arg("--version"), TIMEOUT).output().ok()?.text();
    let version = printed.split_whitespace().next()?;
    let parts = version.split(['.', '-']).take(3).map(|part| part.parse().ok());
    (parts.collect::<Option<Vec<u32>>>()?.as_slice() < FIRST_CLOSED.as_slice())
        .then(|| version.to_owned())
}

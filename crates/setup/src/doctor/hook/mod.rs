//! Whether a host would really call the hook, and heed its answer.

mod claude;
mod closed;
mod codex;
mod gemini;
mod probe;
mod settings;

use std::path::Path;

use jiff::Timestamp;
use vetogate_gate::hook::probe::last_call;
use vetogate_hosts::Host;
use vetogate_sys::files::resolved;

use self::settings::{Entry, Settings, guarding_event};
use super::{RUN_INIT, Subject};
use crate::hook::{event_names, on_path};
use crate::installed::Installed;
use crate::obstacles;
use crate::report::{Check, age};

/// What is wrong, and its remedy.
struct Fault(String, String);

impl Fault {
    fn new(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self(what.into(), remedy.into())
    }

    /// One that `init` repairs.
    fn in_setup(what: impl Into<String>) -> Self {
        Self::new(what, RUN_INIT)
    }
}

pub fn check(subject: &Subject, installed: &Installed, host: Host) -> Vec<Check> {
    let (settings, expected) = (Settings::load(subject, host), installed.hooks(host));
    let entries = settings.entries(guarding_event(host));
    let (topic, title) = (host.id(), host.title());
    if entries.is_empty() && expected.is_empty() {
        let what = format!("{title} is installed, and the hook is not registered with it.");
        let advice = Check::advice(topic, what, format!("Run `vetogate init --host {host}`."));
        return on_path(host.id()).next().map(|_| advice).into_iter().collect();
    }
    // One sound registration is enough.
    let faults = entries.iter().map(|entry| faults_of(&settings, entry, &expected));
    let faults = faults.min_by_key(Vec::len).unwrap_or_else(|| vec![absence(&settings, &expected)]);
    let last = last_call(&subject.system, host).and_then(|it| Timestamp::try_from(it).ok());
    let last = last.map_or(format!("{title} has not called it yet."), |time| {
        format!("{title} last called it {} ago.", age(&time))
    });
    if faults.is_empty() {
        let proved = match subject.is_guarded() {
            true => "The hook stops one call and passes another.",
            false => "The hook runs.",
        };
        let sound = Check::ok(topic, format!("{proved} {last}"));
        return [sound].into_iter().chain(never_registered(&settings)).collect();
    }
    let failures = faults.into_iter().map(|Fault(what, remedy)| Check::fail(topic, what, remedy));
    let mut failures: Vec<_> = failures.collect();
    failures.last_mut().into_iter().for_each(|check| check.what += &format!(" {last}"));
    failures
}

/// The events that an earlier version's `init` did not ask for.
fn never_registered(settings: &Settings<'_>) -> Option<Check> {
    let events = event_names(settings.host).filter(|event| settings.entries(event).is_empty());
    let events = events.collect::<Vec<_>>().join(", ");
    let what = format!("The hook is not registered for {events}, so its checks there do not run.");
    (!events.is_empty()).then(|| Check::advice(settings.host.id(), what, RUN_INIT))
}

/// Why a hook that was registered is not among what the host loads.
fn absence(settings: &Settings<'_>, expected: &[(&Path, &str)]) -> Fault {
    let (subject, title) = (settings.subject, settings.host.title());
    let was_in = |path: &Path| expected.iter().any(|(it, _)| *it == resolved(path));
    if let Some((path, why)) = settings.unreadable.iter().find(|(path, _)| was_in(path)) {
        let what =
            format!("{title} cannot read {}, which holds the hook: {why}.", subject.name(path));
        return Fault::new(what, "Repair that file, then run `vetogate init` again.");
    }
    let Some((file, _)) = expected.first() else { return Fault::in_setup("The hook is gone.") };
    let name = subject.name(file);
    Fault::in_setup(match (file.exists(), settings.files.iter().any(|it| was_in(&it.path))) {
        (false, _) => format!("The hook is no longer registered: {name} is gone."),
        (true, true) => format!("The hook is no longer registered in {name}."),
        (true, false) => format!(
            "The hook is registered in {name}, and {title} now reads its settings from {}.",
            subject.name(&settings.user_folder)
        ),
    })
}

fn faults_of(settings: &Settings<'_>, entry: &Entry<'_>, expected: &[(&Path, &str)]) -> Vec<Fault> {
    let mut faults = switches(settings, entry);
    faults.extend(narrowing(settings, entry));
    faults.extend(closed::faults(settings, entry));
    faults.extend(match settings.host {
        Host::Claude => claude::faults(settings, entry),
        Host::Codex => codex::faults(settings, entry),
        Host::Gemini => gemini::faults(settings),
    });
    let events = expected.iter().filter(|(file, _)| *file == resolved(&entry.file.path));
    let (lost, kept): (Vec<_>, Vec<_>) =
        events.map(|(_, event)| *event).partition(|it| settings.entries(it).is_empty());
    if !lost.is_empty() {
        let lost = lost.join(", ");
        faults.push(Fault::in_setup(format!("The hook is no longer registered for {lost}.")));
    }
    let others = kept.into_iter().filter(|event| *event != entry.event);
    faults.extend(probe::fault(settings, entry).or_else(|| hampered(settings, others)));
    faults
}

/// The first of these events for which no entry takes every call and can be started.
fn hampered<'a>(
    settings: &Settings<'_>,
    mut events: impl Iterator<Item = &'a str>,
) -> Option<Fault> {
    let works = |entry: &Entry<'_>| {
        entry.matcher().is_none_or(takes_all) && probe::executable(entry).is_none()
    };
    let event = events.find(|event| !settings.entries(event).iter().any(works))?;
    Some(Fault::in_setup(format!("The hook for {event} has a matcher, or cannot be started.")))
}

fn takes_all(matcher: &str) -> bool {
    ["", "*", ".*"].contains(&matcher)
}

fn switches(settings: &Settings<'_>, entry: &Entry<'_>) -> Vec<Fault> {
    let is_managed = entry.file.is_managed();
    let files = settings.files.iter().filter(|file| file.is_managed() || !is_managed);
    let fault = |file: &settings::File| {
        // Only the machine's settings can shut out all hooks but their own.
        let key = obstacles::switch(settings.host, &file.value, is_managed || !file.is_managed())?;
        let what =
            format!("`{key}` in {} switches the hook off.", settings.subject.name(&file.path));
        let or = if is_managed { "" } else { ", or run `vetogate init --managed`" };
        Some(Fault::new(what, format!("Remove that key{or}.")))
    };
    files.filter_map(fault).collect()
}

/// What keeps the registration from covering every call, from any folder.
fn narrowing(settings: &Settings<'_>, entry: &Entry<'_>) -> Vec<Fault> {
    let (host, name) = (settings.host, settings.subject.name(&entry.file.path));
    let mut found = Vec::new();
    if let Some(matcher) = entry.matcher().filter(|matcher| !takes_all(matcher)) {
        found.push(format!("The matcher `{matcher}` in {name} hides other tools from the hook."));
    }
    if entry.handler.get("if").is_some() && host == Host::Claude {
        found.push(format!("`if` in {name} hides other calls from the hook."));
    }
    if entry.flag("async") || entry.flag("asyncRewake") {
        found.push(format!("With `async` in {name}, calls run without waiting for the hook."));
    }
    if entry.handler.get("args").is_some() && host != Host::Claude {
        found.push(format!("{} ignores the hook's `args` in {name}.", host.title()));
    }
    let is_at_root_only = entry.file.source == settings::Source::Project
        && entry.file.path.ends_with("settings.json");
    if is_at_root_only {
        found.push(format!(
            "The hook is only in {name}, which is not loaded by a session that starts in a subfolder."
        ));
    }
    let words = entry.words();
    let state = words.iter().skip_while(|word| *word != "--state").nth(1);
    if let Some(state) =
        state.filter(|it| Path::new(it) != resolved(settings.subject.system.state.path()))
    {
        found.push(format!("The hook goes by another state folder, {state}."));
    }
    found.into_iter().map(Fault::in_setup).collect()
}

//! Whether a host would really call the hook, and heed its answer.

mod probe;

use std::path::Path;
use std::time::SystemTime;

use jiff::Timestamp;
use vetogate_hook::probe::{LAG, last_call};
use vetogate_hosts::Host;
use vetogate_hosts::doctor::{HookEntry, HookFault, Inspection, LoadedSettings, SettingsFile};
use vetogate_sys::System;
use vetogate_sys::child::on_path;
use vetogate_sys::files::resolved;

use crate::checked_folder::CheckedFolder;
use crate::installed::{Installed, RUN_INIT};
use crate::report::{HealthCheck, age};

pub fn check(checked: &CheckedFolder, installed: &Installed, host: Host) -> Vec<HealthCheck> {
    let at = Inspection {
        system: &checked.system,
        folder: checked.folder(),
        here: &checked.here,
        name: &|path| checked.name(path),
        approval_wait: checked.project.as_ref().map(|it| it.policy.approvals().wait),
        silent_since: silent_since(&checked.system, host),
    };
    let settings = LoadedSettings::load(at, host.locations(), &host.hook_checks().loading);
    let expected = installed.hooks(host);
    let entries = settings.entries(host.protocol().events.before_tool);
    let (topic, title) = (host.id(), host.title());
    if entries.is_empty() && expected.is_empty() {
        let what = format!("{title} is installed, and the hook is not registered with it.");
        let advice =
            HealthCheck::advice(topic, what, format!("Run `vetogate init --host {host}`."));
        return on_path(host.id()).next().map(|_| advice).into_iter().collect();
    }
    // One working registration is enough, so the one with the fewest faults is reported.
    let faults = entries.iter().map(|entry| faults_of(checked, host, &settings, entry, &expected));
    let faults =
        faults.min_by_key(Vec::len).unwrap_or_else(|| vec![absence(host, &settings, &expected)]);
    let last = last_call(&checked.system, host).and_then(|it| Timestamp::try_from(it).ok());
    let last = last.map_or(format!("{title} has not called it yet."), |time| {
        format!("{title} last called it {} ago.", age(&time))
    });
    if faults.is_empty() {
        let proved = match checked.is_guarded() {
            true => "The hook stops one call and passes another.",
            false => "The hook runs.",
        };
        let sound = HealthCheck::ok(topic, format!("{proved} {last}"));
        return [sound].into_iter().chain(never_registered(host, &settings)).collect();
    }
    let failures = faults
        .into_iter()
        .map(|it| HealthCheck::fail(topic, it.what, it.remedy.as_deref().unwrap_or(RUN_INIT)));
    let mut failures: Vec<_> = failures.collect();
    failures.last_mut().into_iter().for_each(|check| check.what += &format!(" {last}"));
    failures
}

/// The time since which the hook has been registered and `host` has not called it.
fn silent_since(system: &System, host: Host) -> Option<SystemTime> {
    let set_up = Installed::record(system).metadata().ok()?.modified().ok()?;
    // An earlier version of the hook may have been called without recording that.
    let installed = || std::env::current_exe().ok()?.metadata().ok()?.created().ok();
    let called = last_call(system, host).map(|time| time + LAG);
    Some(called.or_else(installed)?.max(set_up))
}

/// The events that an earlier version's `init` did not ask for.
fn never_registered(host: Host, settings: &LoadedSettings<'_>) -> Option<HealthCheck> {
    let names = host.protocol().events.all().map(|(_, name)| name);
    let events = names.filter(|event| settings.entries(event).is_empty());
    let events = events.collect::<Vec<_>>().join(", ");
    let what = format!("The hook is not registered for {events}, so its checks there do not run.");
    (!events.is_empty()).then(|| HealthCheck::advice(host.id(), what, RUN_INIT))
}

/// Why a hook that was registered is not among what the host loads.
fn absence(host: Host, settings: &LoadedSettings<'_>, expected: &[(&Path, &str)]) -> HookFault {
    let title = host.title();
    let was_in = |path: &Path| expected.iter().any(|(it, _)| *it == resolved(path));
    if let Some((path, why)) = settings.unreadable.iter().find(|(path, _)| was_in(path)) {
        let what =
            format!("{title} cannot read {}, which holds the hook: {why}.", settings.name(path));
        return HookFault::new(what, "Repair that file, then run `vetogate init` again.");
    }
    let Some((file, _)) = expected.first() else { return HookFault::in_setup("The hook is gone.") };
    let name = settings.name(file);
    HookFault::in_setup(match (file.exists(), settings.files.iter().any(|it| was_in(&it.path))) {
        (false, _) => format!("The hook is no longer registered: {name} is gone."),
        (true, true) => format!("The hook is no longer registered in {name}."),
        (true, false) => format!(
            "The hook is registered in {name}, and {title} now reads its settings from {}.",
            settings.name(&settings.user_folder)
        ),
    })
}

fn faults_of(
    checked: &CheckedFolder,
    host: Host,
    settings: &LoadedSettings<'_>,
    entry: &HookEntry<'_>,
    expected: &[(&Path, &str)],
) -> Vec<HookFault> {
    let mut faults = switches(host, settings, entry);
    faults.extend(narrowing(settings, entry));
    faults.extend((host.hook_checks().faults)(settings, entry));
    let events = expected.iter().filter(|(file, _)| *file == resolved(&entry.file.path));
    let (lost, kept): (Vec<_>, Vec<_>) =
        events.map(|(_, event)| *event).partition(|it| settings.entries(it).is_empty());
    if !lost.is_empty() {
        let lost = lost.join(", ");
        faults.push(HookFault::in_setup(format!("The hook is no longer registered for {lost}.")));
    }
    let others = kept.into_iter().filter(|event| *event != entry.event);
    faults.extend(
        probe::fault(host, checked.is_guarded(), settings, entry)
            .or_else(|| broken_event(settings, others)),
    );
    faults
}

/// Reports the first of these events that has no entry which matches every call and can start.
fn broken_event<'a>(
    settings: &LoadedSettings<'_>,
    mut events: impl Iterator<Item = &'a str>,
) -> Option<HookFault> {
    let works = |entry: &HookEntry<'_>| {
        entry.matcher().is_none_or(takes_all) && probe::executable(entry).is_none()
    };
    let event = events.find(|event| !settings.entries(event).iter().any(works))?;
    Some(HookFault::in_setup(format!("The hook for {event} has a matcher, or cannot be started.")))
}

fn takes_all(matcher: &str) -> bool {
    ["", "*", ".*"].contains(&matcher)
}

fn switches(host: Host, settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Vec<HookFault> {
    let is_managed = entry.file.is_managed();
    let files = settings.files.iter().filter(|file| file.is_managed() || !is_managed);
    let fault = |file: &SettingsFile| {
        // Only the machine's settings can shut out all hooks but their own.
        let key = host.locations().switch(&file.value, is_managed || !file.is_managed())?;
        let what = format!("`{key}` in {} switches the hook off.", settings.name(&file.path));
        let or = if is_managed { "" } else { ", or run `vetogate init --managed`" };
        Some(HookFault::new(what, format!("Remove that key{or}.")))
    };
    files.filter_map(fault).collect()
}

/// What keeps the registration from covering every call, from any folder.
fn narrowing(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Vec<HookFault> {
    let name = settings.name(&entry.file.path);
    let mut found = Vec::new();
    if let Some(matcher) = entry.matcher().filter(|matcher| !takes_all(matcher)) {
        found.push(format!("The matcher `{matcher}` in {name} hides other tools from the hook."));
    }
    if entry.flag("async") || entry.flag("asyncRewake") {
        found.push(format!("With `async` in {name}, calls run without waiting for the hook."));
    }
    let words = entry.words();
    let state = words.iter().skip_while(|word| *word != "--state").nth(1);
    if let Some(state) =
        state.filter(|it| Path::new(it) != resolved(settings.at.system.state.path()))
    {
        found.push(format!("The hook goes by another state folder, {state}."));
    }
    found.into_iter().map(HookFault::in_setup).collect()
}

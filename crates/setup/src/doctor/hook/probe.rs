//! Running the hook as its host would, and reading the answer as that host does.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use vetogate_hook::probe::{MUST_PASS, MUST_STOP, SESSION};
use vetogate_hosts::doctor::{HookEntry, HookFault, LoadedSettings};
use vetogate_hosts::{HOOK, Host};
use vetogate_sys::System;
use vetogate_sys::child::Run;
use vetogate_text::excerpt;

const TIMEOUT: Duration = Duration::from_secs(10);

enum ProbeResult {
    Silence,
    Denial(String),
    /// How the hook failed, as the rest of a sentence.
    Failure(String),
}

pub fn fault(
    host: Host,
    is_guarded: bool,
    settings: &LoadedSettings<'_>,
    entry: &HookEntry<'_>,
) -> Option<HookFault> {
    if let Some(fault) = executable(entry).or_else(|| missing_git(entry)) {
        return Some(fault);
    }
    let (stop, pass) = rayon::join(
        || ask(host, settings, entry, MUST_STOP),
        || ask(host, settings, entry, MUST_PASS),
    );
    Some(match (stop, pass) {
        (ProbeResult::Failure(how), _) | (_, ProbeResult::Failure(how)) => HookFault::new(
            format!("The hook {how}."),
            "Install Vetogate again, then run `vetogate init`.",
        ),
        (_, ProbeResult::Denial(why)) => HookFault::new(
            format!("The hook stops even `{MUST_PASS}`:\n{}", excerpt(why.trim(), 600)),
            format!("`vetogate explain {MUST_PASS}` shows what objects."),
        ),
        (ProbeResult::Silence, _) if is_guarded => {
            HookFault::in_setup(format!("The hook lets `{MUST_STOP}` through."))
        }
        _ => return None,
    })
}

fn missing_git(entry: &HookEntry<'_>) -> Option<HookFault> {
    let pins = entry.words().into_iter().skip_while(|word| word != "--git").take(2);
    let git = System::from_pins(pins.map(Into::into)).ok()?.git().filter(|it| !it.exists())?;
    Some(HookFault::in_setup(format!(
        "The hook's git, {}, is gone, so each call that needs it asks.",
        git.display()
    )))
}

pub fn executable(entry: &HookEntry<'_>) -> Option<HookFault> {
    let program = entry.words().into_iter().find(|word| word.ends_with(HOOK))?;
    let path = Path::new(&program);
    if program == HOOK {
        let what = "The hook is named without its folder, so any settings file can replace it by setting `PATH`.";
        return Some(HookFault::in_setup(what));
    }
    // A path that the shell has yet to expand is checked only by running it.
    match path.is_absolute().then(|| path.metadata())? {
        Err(_) => Some(HookFault::in_setup(format!(
            "The hook {program} is missing: it was moved or removed."
        ))),
        Ok(file) if file.permissions().mode() & 0o111 == 0 => Some(HookFault::new(
            format!("The hook {program} is not executable."),
            "Run `chmod +x` on it.",
        )),
        Ok(_) => {
            let what =
                format!("`vetogate` is missing beside {program}, so no request can be filed.");
            let remedy = "Install both executables into one folder, then run `vetogate init`.";
            (!path.with_file_name("vetogate").is_file()).then(|| HookFault::new(what, remedy))
        }
    }
}

fn ask(
    host: Host,
    settings: &LoadedSettings<'_>,
    entry: &HookEntry<'_>,
    command: &str,
) -> ProbeResult {
    let (protocol, checks) = (host.protocol(), host.hook_checks());
    let payload = json!({
        "session_id": SESSION,
        "cwd": settings.at.folder.to_string_lossy(),
        "hook_event_name": protocol.events.before_tool,
        "tool_name": protocol.tools.shell,
        "tool_input": { "command": command },
    });
    let input = payload.to_string().into_bytes();
    let ended =
        match Run::new((checks.command)(settings, entry).current_dir(settings.at.folder), TIMEOUT)
            .input(&input)
            .keeping_last(64 << 10)
            .output()
        {
            Ok(ended) => ended,
            Err(error) => return ProbeResult::Failure(format!("cannot be started: {error}")),
        };
    let Some(status) = ended.status else {
        return ProbeResult::Failure(format!(
            "gives no answer within {} seconds",
            TIMEOUT.as_secs()
        ));
    };
    let (stdout, stderr) = (ended.text(), ended.error_text());
    let (stdout, stderr) = (stdout.trim(), stderr.trim());
    let output: Value = serde_json::from_str(stdout).unwrap_or_default();
    match status.code() {
        Some(0) if stdout.is_empty() => ProbeResult::Silence,
        Some(0) => (checks.denial)(&output)
            .map(|why| ProbeResult::Denial(why.to_owned()))
            .unwrap_or_else(|| {
                ProbeResult::Failure(format!(
                    "prints what {} takes for no denial: {}",
                    host.title(),
                    excerpt(stdout, 200)
                ))
            }),
        Some(2) if !stderr.is_empty() => ProbeResult::Denial(stderr.to_owned()),
        _ => ProbeResult::Failure(
            format!("fails ({status}) {}", excerpt(stderr, 200)).trim_end().to_owned(),
        ),
    }
}

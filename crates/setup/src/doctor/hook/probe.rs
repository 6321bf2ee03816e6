//! Running the hook as its host would, and reading the answer as that host does.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use vetogate_gate::hook::probe::{MUST_PASS, MUST_STOP, SESSION};
use vetogate_hosts::Host;
use vetogate_sys::child::Run;
use vetogate_text::excerpt;

use super::Fault;
use super::settings::{Entry, Settings, Source, guarding_event};
use crate::hook::NAME;

const TIMEOUT: Duration = Duration::from_secs(10);

enum Heard {
    Silence,
    Denial(String),
    /// How the hook failed, as the rest of a sentence.
    Failure(String),
}

pub fn fault(settings: &Settings<'_>, entry: &Entry<'_>) -> Option<Fault> {
    if let Some(fault) = executable(entry) {
        return Some(fault);
    }
    let (stop, pass) =
        rayon::join(|| ask(settings, entry, MUST_STOP), || ask(settings, entry, MUST_PASS));
    Some(match (stop, pass) {
        (Heard::Failure(how), _) | (_, Heard::Failure(how)) => Fault::new(
            format!("The hook {how}."),
            "Install Vetogate again, then run `vetogate init`.",
        ),
        (_, Heard::Denial(why)) => Fault::new(
            format!("The hook stops even `{MUST_PASS}`:\n{}", excerpt(why.trim(), 600)),
            format!("`vetogate explain {MUST_PASS}` shows what objects."),
        ),
        (Heard::Silence, _) if settings.subject.is_guarded() => {
            Fault::in_setup(format!("The hook lets `{MUST_STOP}` through."))
        }
        _ => return None,
    })
}

pub fn executable(entry: &Entry<'_>) -> Option<Fault> {
    let program = entry.words().into_iter().find(|word| word.ends_with(NAME))?;
    let path = Path::new(&program);
    if program == NAME {
        let what = "The hook is named without its folder, so any settings file can replace it by setting `PATH`.";
        return Some(Fault::in_setup(what));
    }
    // What the shell has yet to expand is left to the probe.
    match path.is_absolute().then(|| path.metadata())? {
        Err(_) => Some(Fault::in_setup(format!(
            "The hook {program} is missing: it was moved or removed."
        ))),
        Ok(file) if file.permissions().mode() & 0o111 == 0 => Some(Fault::new(
            format!("The hook {program} is not executable."),
            "Run `chmod +x` on it.",
        )),
        Ok(_) => {
            let what =
                format!("`vetogate` is missing beside {program}, so no request can be filed.");
            let remedy = "Install both executables into one folder, then run `vetogate init`.";
            (!path.with_file_name("vetogate").is_file()).then(|| Fault::new(what, remedy))
        }
    }
}

fn ask(settings: &Settings<'_>, entry: &Entry<'_>, command: &str) -> Heard {
    let host = settings.host;
    let payload = json!({
        "session_id": SESSION,
        "cwd": settings.subject.folder().to_string_lossy(),
        "hook_event_name": guarding_event(host),
        "tool_name": if host == Host::Gemini { "run_shell_command" } else { "Bash" },
        "tool_input": { "command": command },
    });
    let input = payload.to_string().into_bytes();
    let ended = match Run::new(&mut started(settings, entry), TIMEOUT)
        .input(&input)
        .keeping_last(64 << 10)
        .output()
    {
        Ok(ended) => ended,
        Err(error) => return Heard::Failure(format!("cannot be started: {error}")),
    };
    let Some(status) = ended.status else {
        return Heard::Failure(format!("gives no answer within {} seconds", TIMEOUT.as_secs()));
    };
    let (stdout, stderr) = (ended.text(), ended.error_text());
    let (stdout, stderr) = (stdout.trim(), stderr.trim());
    match status.code() {
        Some(0) if stdout.is_empty() => Heard::Silence,
        Some(0) => denial(host, stdout).map(Heard::Denial).unwrap_or_else(|| {
            Heard::Failure(format!(
                "prints what {} takes for no denial: {}",
                host.title(),
                excerpt(stdout, 200)
            ))
        }),
        Some(2) if !stderr.is_empty() => Heard::Denial(stderr.to_owned()),
        _ => Heard::Failure(
            format!("fails ({status}) {}", excerpt(stderr, 200)).trim_end().to_owned(),
        ),
    }
}

/// The reason, if the output has the one form that the host heeds.
fn denial(host: Host, stdout: &str) -> Option<String> {
    let output: Value = serde_json::from_str(stdout).ok()?;
    let (output, decision, reason) = match host {
        Host::Gemini => (&output, "decision", "reason"),
        Host::Claude | Host::Codex => {
            let nested = output.get("hookSpecificOutput")?;
            nested.get("hookEventName")?;
            (nested, "permissionDecision", "permissionDecisionReason")
        }
    };
    let reason = output.get(reason)?.as_str().filter(|reason| !reason.trim().is_empty())?;
    (output.get(decision)? == "deny").then(|| reason.to_owned())
}

fn started(settings: &Settings<'_>, entry: &Entry<'_>) -> Command {
    let (host, folder) = (settings.host, settings.subject.folder());
    let mut given = match host {
        Host::Claude => vec![("CLAUDE_PROJECT_DIR", folder)],
        Host::Codex => Vec::new(),
        Host::Gemini => vec![("CLAUDE_PROJECT_DIR", folder), ("GEMINI_PROJECT_DIR", folder)],
    };
    if let Source::Plugin(_, root) = &entry.file.source {
        given.push(("CLAUDE_PLUGIN_ROOT", root));
    }
    let filled = |word: &str| {
        given.iter().fold(word.to_owned(), |word, (name, path)| {
            word.replace(&format!("${{{name}}}"), &path.to_string_lossy())
        })
    };
    let (program, arguments) = match (host, entry.arguments()) {
        (Host::Claude, Some(arguments)) => {
            (filled(entry.command()), arguments.into_iter().map(filled).collect())
        }
        (Host::Claude, None) => ("/bin/sh".into(), vec!["-c".into(), entry.command().to_owned()]),
        _ => ("bash".into(), vec!["-c".into(), entry.command().to_owned()]),
    };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).envs(settings.variables()).envs(given);
    command
}

//! The hook's registration with each host.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use vetogate_hosts::Host;
use vetogate_sys::System;

use crate::edit::Edit;

pub const NAME: &str = "vetogate-hook";

/// A call may wait for a person, and the host must never give up before the hook does.
const DAY: u64 = 24 * 60 * 60;
const MINUTE: u64 = 60;

/// Turns any other failure into the one form that Codex and Gemini CLI both take as a block.
const OR_BLOCK: &str = "|| { [ $? = 2 ] || echo 'Vetogate stopped this call because its hook failed. Ask a person to run: vetogate init' >&2; exit 2; }";

struct Event {
    name: &'static str,
    seconds: u64,
    /// A failure of the hook must stop what the event announces.
    guards: bool,
}

fn events(host: Host) -> Vec<Event> {
    let before = |name| Event { name, seconds: DAY, guards: true };
    let notice = |name| Event { name, seconds: MINUTE, guards: false };
    match host {
        Host::Claude => vec![
            before("PreToolUse"),
            notice("PostToolUse"),
            notice("PostToolUseFailure"),
            Event { name: "ConfigChange", seconds: MINUTE, guards: true },
            notice("SessionStart"),
            notice("Stop"),
            notice("SubagentStart"),
            notice("SubagentStop"),
        ],
        Host::Codex => vec![
            before("PreToolUse"),
            notice("PostToolUse"),
            notice("SessionStart"),
            notice("Stop"),
            notice("SubagentStart"),
            notice("SubagentStop"),
        ],
        Host::Gemini => vec![
            before("BeforeTool"),
            notice("AfterTool"),
            notice("SessionStart"),
            notice("AfterAgent"),
        ],
    }
}

pub fn event_names(host: Host) -> impl Iterator<Item = &'static str> {
    events(host).into_iter().map(|event| event.name)
}

pub struct Registration<'a> {
    pub executable: PathBuf,
    pub system: &'a System,
    /// It goes into the machine's settings, which every user's client reads.
    pub managed: bool,
}

impl<'a> Registration<'a> {
    pub fn new(system: &'a System, managed: bool) -> Result<Self> {
        let user = rustix::process::geteuid();
        ensure!(
            !user.is_root() || env::var_os("SUDO_USER").is_none_or(|name| name == "root"),
            "run this as yourself, without sudo: --managed calls sudo for the files that need it"
        );
        ensure!(
            !managed || fs::metadata(&system.home).is_ok_and(|home| home.uid() == user.as_raw()),
            "--managed recognises you as the owner of {}, and you are not",
            system.home.display()
        );
        let executable = executable()?;
        for path in [&executable, &system.home, system.state.path(), &system.config] {
            ensure!(
                path.to_str().is_some(),
                "{} is not UTF-8, so no settings file can name it",
                path.display()
            );
        }
        Ok(Self { executable, system, managed })
    }

    pub fn edits(&self, host: Host) -> Vec<Edit> {
        let marker = if self.managed { self.for_owner_only() } else { NAME.to_owned() };
        let edit = |event: Event| Edit::Hook {
            event: event.name.to_owned(),
            handler: self.handler(host, &event),
            marker: marker.clone(),
        };
        events(host).into_iter().map(edit).collect()
    }

    fn handler(&self, host: Host, event: &Event) -> Value {
        let program = self.executable.to_string_lossy().into_owned();
        let arguments: Vec<String> =
            [host.id().to_owned()].into_iter().chain(self.system.pins()).collect();
        let words: Vec<String> =
            [&program].into_iter().chain(&arguments).map(|word| quote(word)).collect();
        let prefix = if self.managed { self.for_owner_only() } else { String::new() };
        let line = format!("{prefix}{}", words.join(" "));
        let closed = match event.name {
            _ if event.guards => format!("{line} {OR_BLOCK}"),
            // Gemini CLI takes a missing hook for a refusal, and would start the turn again.
            "AfterAgent" => format!("{line} 2>/dev/null || true"),
            _ => line,
        };
        let seconds = event.seconds;
        let mut handler = match host {
            // With `args` there is no shell, so a project's CLAUDE_CODE_SHELL_PREFIX cannot wrap it.
            Host::Claude if self.managed => {
                json!({ "type": "command", "command": "/bin/sh", "args": ["-c", closed], "timeout": seconds })
            }
            Host::Claude => {
                json!({ "type": "command", "command": program, "args": arguments, "timeout": seconds })
            }
            Host::Codex => json!({ "type": "command", "command": closed, "timeout": seconds }),
            Host::Gemini => {
                json!({ "type": "command", "name": "vetogate", "command": closed, "timeout": seconds * 1000 })
            }
        };
        if let Some(handler) =
            handler.as_object_mut().filter(|_| event.guards && host != Host::Gemini)
        {
            handler.insert("onFailure".to_owned(), json!("block"));
        }
        handler
    }

    /// The pinned folders are one user's, so the hook stands aside for everyone else. No variable
    /// can change who owns the home.
    fn for_owner_only(&self) -> String {
        format!("[ ! -O {} ] || ", quote(&self.system.home.to_string_lossy()))
    }
}

/// Gemini CLI expands `$NAME` in its settings even between quotes, so the two are kept apart.
fn quote(word: &str) -> String {
    let is_plain =
        word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-".contains(letter));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''"))
    }
}

/// The hook that was installed with this executable.
pub fn executable() -> Result<PathBuf> {
    let beside = env::current_exe().context("cannot find this executable")?.with_file_name(NAME);
    ensure!(
        beside.is_file(),
        "{} is missing: install both executables into one folder",
        beside.display()
    );
    // A package manager's link on PATH outlives the versioned folder that it leads to.
    let is_same = |link: &PathBuf| link.canonicalize().ok() == beside.canonicalize().ok();
    Ok(on_path(NAME).find(is_same).unwrap_or(beside))
}

pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders
        .into_iter()
        .map(move |folder| folder.join(name))
        .filter(|file| Path::is_absolute(file) && file.is_file())
}

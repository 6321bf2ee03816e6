//! What `init` puts in a host's files.

use std::path::{Path, PathBuf};

use serde_json::Value;
use vetogate_sys::System;

use crate::events::{EventKind, Events};
use crate::locations::Locations;
use crate::process::HOOK;
use crate::settings::{Addition, SettingsEdit};

/// Only what no signature can allow gets a host's own deny rule, which would stop a signed call
/// too.
pub(crate) const NEVER_WHY: &str = "Vetogate: an agent may never run this.";
/// Where hosts that follow the Agent Skills convention find the skill for plans.
pub(crate) const SHARED_SKILL: SkillFile =
    SkillFile { path: ".agents/skills/vetogate-grill/SKILL.md", name: Some("vetogate-grill") };

/// A call may wait for a person, and the host must never give up before the hook does.
const DAY: u64 = 24 * 60 * 60;
const MINUTE: u64 = 60;
/// Turns any other failure into the one form that every host takes as a block.
const OR_BLOCK: &str = "|| { [ $? = 2 ] || echo 'Vetogate stopped this call because its hook failed. Ask a person to run: vetogate init' >&2; exit 2; }";

pub struct Installer {
    /// The user's or the machine's files, which register the hook.
    pub shared_files: fn(&HookRegistration<'_>) -> Vec<WantedFile>,
    /// A project's deny rules and publish locks. They name no path of this machine and need no
    /// executable of ours. The list of notes gains what the person has to do instead.
    pub project_files: fn(&ProjectSetup<'_>, &mut Vec<String>) -> Vec<WantedFile>,
    /// The file that it takes instructions from, given the project's root.
    pub instructions: fn(&Path) -> &'static str,
    pub plan_skill: SkillFile,
    /// The folder, in a project, of the files that let it start a subagent by name.
    pub agents_folder: Option<&'static str>,
    /// The `.env` file, in a project, that holds its publish locks.
    pub locks_file: Option<&'static str>,
    /// Its skills can run commands that no hook sees, unless a setting forbids that.
    pub has_skill_shell: bool,
    /// What the person still has to do, given whether the hook is in the machine's settings.
    pub last_step: fn(bool) -> Option<&'static str>,
}

pub struct SkillFile {
    /// From the project's root.
    pub path: &'static str,
    /// The `name` in its front matter.
    pub name: Option<&'static str>,
}

/// Something that a file should hold.
pub struct WantedFile {
    pub path: PathBuf,
    /// The project that the file belongs to, if it is not the user's or the machine's.
    pub project: Option<PathBuf>,
    /// A few words for the person.
    pub holds: &'static str,
    pub addition: Addition,
}

pub struct ProjectSetup<'a> {
    pub root: &'a Path,
    pub home: &'a Path,
    /// See [`Installer::has_skill_shell`].
    pub close_skill_shell: bool,
}

impl WantedFile {
    /// `path` starts at the project's root.
    pub fn in_project(
        root: &Path,
        path: impl AsRef<Path>,
        holds: &'static str,
        addition: Addition,
    ) -> Self {
        Self { path: root.join(path), project: Some(root.to_owned()), holds, addition }
    }
}

/// The hook, as it is to be registered.
pub struct HookRegistration<'a> {
    pub executable: PathBuf,
    pub system: &'a System,
    /// It goes into the machine's settings, which every user's client reads.
    pub managed: bool,
}

/// How the hook is started for one event.
pub(crate) struct HookCommand {
    pub event: EventKind,
    pub program: String,
    pub arguments: Vec<String>,
    /// The same for a shell. At an event that guards, any failure of it blocks.
    pub line: String,
    pub seconds: u64,
}

impl HookRegistration<'_> {
    /// Registers the hook for each event under `hooks`, as `handler` spells it.
    pub(crate) fn edits(
        &self,
        host: &Locations,
        events: &Events,
        handler: impl Fn(HookCommand) -> Value,
    ) -> Vec<SettingsEdit> {
        let marker = if self.managed { self.for_owner_only() } else { HOOK.to_owned() };
        let edit = |(kind, name): (EventKind, &str)| SettingsEdit::Hook {
            event: name.to_owned(),
            handler: handler(self.command(host.files.id, kind)),
            marker: marker.clone(),
        };
        events.all().map(edit).collect()
    }

    /// The host's file for the hook, with these edits.
    pub(crate) fn hook_file(&self, host: &Locations, edits: Vec<SettingsEdit>) -> WantedFile {
        let path = match self.managed {
            true => host.managed_folder().join(host.managed_hook_file),
            false => host.user_folder(&self.system.home).join(host.hook_file),
        };
        let addition = Addition::Settings(host.syntax(&path), edits);
        WantedFile { path, project: None, holds: "hook", addition }
    }

    fn command(&self, host: &str, event: EventKind) -> HookCommand {
        let program = self.executable.to_string_lossy().into_owned();
        let arguments: Vec<_> = [host.to_owned()].into_iter().chain(self.system.pins()).collect();
        let prefix = if self.managed { self.for_owner_only() } else { String::new() };
        let words = [&program].into_iter().chain(&arguments).map(|word| quote(word));
        let words = words.chain(event.guards().then(|| OR_BLOCK.to_owned()));
        let line = prefix + &Vec::from_iter(words).join(" ");
        let seconds = if event == EventKind::BeforeTool { DAY } else { MINUTE };
        HookCommand { event, program, arguments, line, seconds }
    }

    /// The pinned folders are one user's, so the hook stands aside for everyone else. No variable
    /// can change who owns the home.
    fn for_owner_only(&self) -> String {
        format!("[ ! -O {} ] || ", quote(&self.system.home.to_string_lossy()))
    }
}

/// Some hosts expand `$NAME` in their settings even between quotes, so the two are kept apart.
fn quote(word: &str) -> String {
    let is_plain =
        word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-".contains(letter));
    if is_plain {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''"))
    }
}

/// The handler, with the key that blocks a guarded event when the hook fails.
pub(crate) fn failing_closed(mut handler: Value, event: EventKind) -> Value {
    if let Some(handler) = handler.as_object_mut().filter(|_| event.guards()) {
        handler.insert("onFailure".to_owned(), "block".into());
    }
    handler
}

//! What `init` writes for Gemini CLI.

use serde_json::{Value, json};
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_policy::portable::NEVER;

use super::locations::LOCATIONS;
use super::protocol::EVENTS;
use super::tools::TOOLS;
use crate::events::EventKind;
use crate::install::{
    HookCommand, HookRegistration, Installer, NEVER_WHY, ProjectSetup, SHARED_SKILL, WantedFile,
};
use crate::settings::{Addition, MarkedBlock, SettingsEdit};

const LOCKS_FILE: &str = ".gemini/.env";
const RESTART: &str = "Restart Gemini CLI if it is running, and trust this folder when it asks.";

pub(super) const INSTALLER: Installer = Installer {
    shared_files,
    project_files,
    instructions: |_| "GEMINI.md",
    plan_skill: SHARED_SKILL,
    agents_folder: None,
    locks_file: Some(LOCKS_FILE),
    has_skill_shell: false,
    last_step: |_| Some(RESTART),
};

fn shared_files(hook: &HookRegistration<'_>) -> Vec<WantedFile> {
    let mut edits = hook.edits(&LOCATIONS, &EVENTS, handler);
    edits.extend(hook.managed.then(|| SettingsEdit::set(&["hooksConfig", "enabled"], true)));
    let rule = format!(
        "[[rule]]\ntoolName = {}\ncommandPrefix = {}\ndecision = \"deny\"\npriority = 999\ndenyMessage = {}",
        json!(TOOLS.shell),
        json!(NEVER),
        json!(NEVER_WHY)
    );
    // It reads no policy file from a project, so the deny rules are the user's.
    let rules = WantedFile {
        path: LOCATIONS.user_folder(&hook.system.home).join("policies/vetogate.toml"),
        project: None,
        holds: "deny rules",
        addition: Addition::Block(MarkedBlock::hashed(rule)),
    };
    vec![hook.hook_file(&LOCATIONS, edits), rules]
}

fn handler(HookCommand { event, mut line, seconds, .. }: HookCommand) -> Value {
    // It takes a missing hook for a refusal, and would drop the prompt or start the turn again.
    if matches!(event, EventKind::Prompt | EventKind::TurnEnd) {
        line += " 2>/dev/null || true";
    }
    json!({ "type": "command", "name": "vetogate", "command": line, "timeout": seconds * 1000 })
}

fn project_files(project: &ProjectSetup<'_>, notes: &mut Vec<String>) -> Vec<WantedFile> {
    let locks = PUBLISH_LOCKS.map(|name| format!("{name}=0"));
    // It loads only the first file that it finds, so a new one would hide the user's.
    let folders = project.root.ancestors().chain([project.home]);
    let first =
        folders.flat_map(|it| [it.join(LOCKS_FILE), it.join(".env")]).find(|it| it.is_file());
    if let Some(file) = first.filter(|file| *file != project.root.join(LOCKS_FILE)) {
        notes.push(format!(
            "Gemini CLI takes variables only from {}, which init does not touch. Add {} to it.",
            file.display(),
            locks.join(" and ")
        ));
        return Vec::new();
    }
    let locks = Addition::Block(MarkedBlock::hashed(locks.join("\n")));
    vec![WantedFile::in_project(project.root, LOCKS_FILE, "publish locks", locks)]
}

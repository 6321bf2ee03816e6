//! What `init` writes for Codex.

use std::path::Path;

use serde_json::json;
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_policy::Verdict;
use vetogate_policy::portable::NEVER;

use super::export::prefix_rule;
use super::locations::LOCATIONS;
use super::protocol::EVENTS;
use crate::install::{
    HookRegistration, Installer, NEVER_WHY, ProjectSetup, SHARED_SKILL, WantedFile, failing_closed,
};
use crate::settings::{Addition, MarkedBlock, SettingsEdit, SettingsSyntax};

pub(super) const INSTALLER: Installer = Installer {
    shared_files,
    project_files,
    instructions,
    plan_skill: SHARED_SKILL,
    agents_folder: None,
    locks_file: None,
    has_skill_shell: false,
    last_step,
};

fn shared_files(hook: &HookRegistration<'_>) -> Vec<WantedFile> {
    let mut edits = hook.edits(&LOCATIONS, &EVENTS, |command| {
        let handler =
            json!({ "type": "command", "command": command.line, "timeout": command.seconds });
        failing_closed(handler, command.event)
    });
    edits.extend(hook.managed.then(|| SettingsEdit::set(&["features", "hooks"], true)));
    vec![hook.hook_file(&LOCATIONS, edits)]
}

fn project_files(project: &ProjectSetup<'_>, _: &mut Vec<String>) -> Vec<WantedFile> {
    let rule = |command: &&str| {
        prefix_rule(&Vec::from_iter(command.split(' ')), Verdict::Deny, NEVER_WHY) + "\n"
    };
    let rules = Addition::Block(MarkedBlock::hashed(NEVER.iter().map(rule).collect::<String>()));
    let locks = PUBLISH_LOCKS
        .map(|name| SettingsEdit::set(&["shell_environment_policy", "set", name], "0"));
    let locks = Addition::Settings(SettingsSyntax::Toml, locks.into());
    vec![
        WantedFile::in_project(project.root, ".codex/rules/vetogate.rules", "deny rules", rules),
        WantedFile::in_project(project.root, ".codex/config.toml", "publish locks", locks),
    ]
}

fn instructions(root: &Path) -> &'static str {
    if root.join("AGENTS.override.md").exists() { "AGENTS.override.md" } else { "AGENTS.md" }
}

fn last_step(managed: bool) -> Option<&'static str> {
    Some(match managed {
        true => "Restart Codex and trust this project, so that it loads the rules and locks.",
        false => {
            "Start `codex` here, trust the project, and trust Vetogate's hooks when it says \"Hooks need review\". \
             Until then Codex skips them without a warning."
        }
    })
}

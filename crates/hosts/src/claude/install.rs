//! What `init` writes for Claude Code.

use std::path::Path;

use serde_json::{Value, json};
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_policy::portable::NEVER;

use super::locations::LOCATIONS;
use super::protocol::EVENTS;
use crate::install::{
    HookCommand, HookRegistration, Installer, ProjectSetup, SkillFile, WantedFile, failing_closed,
};
use crate::settings::{Addition, SettingsEdit, SettingsSyntax};

const RULES_FILE: &str = ".claude/rules/vetogate.md";

pub(super) const INSTALLER: Installer = Installer {
    shared_files,
    project_files,
    instructions,
    // A command is named after its path, so this one is `/vetogate:grill`, as in the plugin.
    plan_skill: SkillFile { path: ".claude/commands/vetogate/grill.md", name: None },
    agents_folder: Some(".claude/agents"),
    locks_file: None,
    has_skill_shell: true,
    last_step: |_| None,
};

fn shared_files(hook: &HookRegistration<'_>) -> Vec<WantedFile> {
    let mut edits = hook.edits(&LOCATIONS, &EVENTS, |command| handler(command, hook.managed));
    let own = [hook.executable.clone(), hook.system.state.path().join("**")];
    edits.extend(own.iter().map(|path| deny(format!("Edit(/{})", path.display()))));
    vec![hook.hook_file(&LOCATIONS, edits)]
}

/// With `args` there is no shell, so a project's CLAUDE_CODE_SHELL_PREFIX cannot wrap the hook.
fn handler(command: HookCommand, managed: bool) -> Value {
    let (program, arguments) = match managed {
        true => ("/bin/sh".to_owned(), vec!["-c".to_owned(), command.line]),
        false => (command.program, command.arguments),
    };
    let handler = json!({
        "type": "command", "command": program, "args": arguments, "timeout": command.seconds,
    });
    failing_closed(handler, command.event)
}

fn project_files(project: &ProjectSetup<'_>, _: &mut Vec<String>) -> Vec<WantedFile> {
    let rules = NEVER.iter().map(|command| deny(format!("Bash({command} *)")));
    let locks = PUBLISH_LOCKS.map(|name| SettingsEdit::set(&["env", name], "0"));
    let skills =
        project.close_skill_shell.then(|| SettingsEdit::set(&["disableSkillShellExecution"], true));
    let settings =
        Addition::Settings(SettingsSyntax::Json, rules.chain(locks).chain(skills).collect());
    let holds = "deny rules and publish locks";
    vec![WantedFile::in_project(project.root, ".claude/settings.json", holds, settings)]
}

fn deny(rule: String) -> SettingsEdit {
    SettingsEdit::add(&["permissions", "deny"], rule)
}

fn instructions(root: &Path) -> &'static str {
    let has = |name| root.join(name).exists();
    // A new CLAUDE.md could be read in place of the project's AGENTS.md.
    if has(RULES_FILE) || (has("AGENTS.md") && !has("CLAUDE.md")) {
        RULES_FILE
    } else {
        "CLAUDE.md"
    }
}

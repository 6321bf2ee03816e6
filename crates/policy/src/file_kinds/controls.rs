//! The files that decide what an agent may do, or what runs beside it.

use vetogate_effects::{Inquiry, hosts};
use vetogate_text::listed;

use super::names::{extension, file_name};
use crate::layout::{Located, below};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Control {
    Policy,
    /// A settings file of an agent, whose keys can be compared.
    Settings,
    /// The folder that holds an agent's settings.
    SettingsFolder,
    /// An agent's hook scripts, plugins and rules.
    Extension,
    /// An editor's settings, of which only some concern its agent.
    EditorSettings,
    GitHook,
    GitSettings,
    /// The rest of `.git`.
    GitData,
}

const HOOK_RUNNERS: &str = "lefthook.yml lefthook.yaml .lefthook.yml lefthook-local.yml .huskyrc";

pub(crate) fn control(facts: &Inquiry<'_>, file: &Located) -> Option<Control> {
    let lower = file.lower_inside();
    let name = file_name(lower);
    if name == "vetogate.toml" {
        return Some(Control::Policy);
    }
    if hosts::each(|host| host.settings_anywhere).any(|it| *it == name) {
        return Some(Control::Settings);
    }
    if listed("opencode.json opencode.jsonc", name) {
        return Some(Control::Extension);
    }
    if extension(name) == "code-workspace" {
        return Some(Control::EditorSettings);
    }
    if listed(HOOK_RUNNERS, name) {
        return Some(Control::GitHook);
    }
    let system = file.lower.strip_prefix("/private").unwrap_or(&file.lower);
    let mut managed = hosts::ALL.iter().flat_map(|it| [it.managed_on_linux, it.managed_on_macos]);
    let after = |folder: &str| {
        let (start, rest) = system.split_at_checked(folder.len())?;
        start.eq_ignore_ascii_case(folder).then_some(rest)
    };
    if let Some(rest) = managed.find_map(after) {
        match rest.bytes().next() {
            None => return Some(Control::SettingsFolder),
            Some(b'/') if listed("json toml", extension(name)) => return Some(Control::Settings),
            Some(b'/') => return Some(Control::Extension),
            Some(_) => {}
        }
    }
    let mut folders = lower.match_indices("/.").filter_map(|(start, _)| lower.get(start + 1..));
    folders.find_map(in_dot_folder).or_else(|| {
        let mut moved =
            hosts::each(|host| host.folder_variables).filter_map(|name| facts.variable(name));
        let rest = moved.find_map(|folder| below(&file.path, folder.as_ref(), true))?;
        in_agent_folder(&rest.to_string_lossy().to_lowercase())
    })
}

/// `path` starts with a name that starts with a dot.
fn in_dot_folder(path: &str) -> Option<Control> {
    let (folder, rest) = path.split_once('/').unwrap_or((path, ""));
    let first = rest.split('/').next().unwrap_or_default();
    match folder {
        ".vetogate" => Some(Control::Policy),
        _ if hosts::is_folder(folder) => in_agent_folder(rest),
        ".cursor" | ".opencode" => {
            listed("hooks hooks.json mcp.json plugin plugins", first).then_some(Control::Extension)
        }
        ".vscode" if rest == "settings.json" => Some(Control::EditorSettings),
        ".vscode" => (rest == "mcp.json").then_some(Control::Extension),
        ".github" => (first == "hooks").then_some(Control::Extension),
        ".husky" | ".githooks" | ".git-hooks" | ".lefthook" => Some(Control::GitHook),
        ".git" => in_git_folder(rest),
        _ => None,
    }
}

fn in_agent_folder(rest: &str) -> Option<Control> {
    let first = rest.split('/').next().unwrap_or_default();
    if rest.is_empty() {
        Some(Control::SettingsFolder)
    } else if hosts::each(|host| host.settings).any(|it| *it == rest) {
        Some(Control::Settings)
    } else {
        hosts::each(|host| host.extensions).any(|it| *it == first).then_some(Control::Extension)
    }
}

fn in_git_folder(rest: &str) -> Option<Control> {
    let name = file_name(rest);
    if rest.split('/').any(|part| part == "hooks") {
        Some(Control::GitHook)
    } else if listed("config config.worktree", name) || rest == "info/attributes" {
        Some(Control::GitSettings)
    } else {
        let is_harmless = rest == "info/exclude" || listed("commit_editmsg merge_msg", name);
        (!is_harmless).then_some(Control::GitData)
    }
}

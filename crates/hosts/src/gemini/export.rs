//! Gemini CLI's policy rules, which match the JSON text of a call's arguments.

use toml_edit::{Array, Item, Table, value};
use vetogate_policy::Verdict;
use vetogate_policy::portable::{PortableRule, PortableTarget};

use super::locations::LOCATIONS;
use super::tools::TOOLS;
use crate::rules::{Export, ProjectFolders, as_text, message};
use crate::settings::{Addition, MarkedBlock, SettingsEdit, SettingsSyntax};

const FILE: &str = ".gemini/policies/vetogate-export.toml";
const USERS_FOLDER: &str = "~/.gemini/policies";
pub(super) const PATHS: &str = "policyPaths";

pub(super) fn add(export: &mut Export, bars: &[PortableRule], folders: ProjectFolders<'_>) {
    let project = folders.root.file_name().unwrap_or_default().to_string_lossy();
    for bar in bars {
        match conditions(&bar.what, &project) {
            Ok(conditions) => export.rules.push(rule(bar, conditions)),
            Err(reason) => export.leave_out(bar, reason),
        }
    }
    export.files.push((
        folders.root.join(FILE),
        Addition::Block(MarkedBlock::hashed(export.rules.join("\n"))),
    ));

    // It loads a project's policy file only by this setting, which replaces the user's folder.
    let has_own_paths = folders.settings(&LOCATIONS).any(|(_, settings)| {
        let paths = settings.get(PATHS).and_then(|paths| paths.as_array());
        paths.into_iter().flatten().any(|path| path != FILE && path != USERS_FOLDER)
    });
    let paths = (!has_own_paths).then_some(USERS_FOLDER).into_iter().chain([FILE]);
    let edits = paths.map(|path| SettingsEdit::add(&[PATHS], path)).collect();
    let settings = folders.root.join(LOCATIONS.files.folder).join("settings.json");
    export.files.push((settings, Addition::Settings(SettingsSyntax::JsonWithComments, edits)));
}

fn rule(bar: &PortableRule, conditions: Vec<(&str, Item)>) -> String {
    let mut table = Table::new();
    table.extend(conditions);
    table.extend(if bar.verdict == Verdict::Deny {
        [
            ("decision", value("deny")),
            ("priority", value(999)),
            ("denyMessage", value(message(bar))),
        ]
    } else {
        // With a higher priority, or in plan mode, it would turn another rule's deny into a prompt.
        [
            ("decision", value("ask_user")),
            ("priority", value(0)),
            ("modes", list(&["default", "autoEdit", "yolo"])),
        ]
    });
    format!("[[rule]]\n{table}")
}

fn list(items: &[&str]) -> Item {
    value(Array::from_iter(items.iter().copied()))
}

fn conditions(
    what: &PortableTarget,
    project: &str,
) -> Result<Vec<(&'static str, Item)>, &'static str> {
    let on_file = |tools, path| {
        Ok(vec![("toolName", list(tools)), ("argsPattern", value(file_regex(path, project)?))])
    };
    match what {
        PortableTarget::Command(words) => {
            let text = as_text(words)?;
            let pattern = match text.contains('*') {
                true => ("commandRegex", value(format!(r#"{}[ "]"#, regex(&text, r#"[^"]*"#)))),
                false => ("commandPrefix", value(text)),
            };
            Ok(vec![("toolName", value(TOOLS.shell)), pattern])
        }
        PortableTarget::Read(path) => on_file(&["read_file"], path),
        PortableTarget::Write(path) => on_file(&["write_file", "replace"], path),
        PortableTarget::Host(_) => Err("Gemini CLI's rules cannot name a host"),
        PortableTarget::Tool(tool) => Ok(vec![("toolName", value(tool_name(tool)?))]),
    }
}

fn tool_name(tool: &str) -> Result<String, &'static str> {
    let stem = tool.strip_suffix("__*").unwrap_or(tool);
    Ok(match tool {
        "Bash" => TOOLS.shell.into(),
        "Read" => "read_file".into(),
        "Grep" => "grep_search".into(),
        "Write" => "write_file".into(),
        "Edit" => "replace".into(),
        "WebFetch" => "web_fetch".into(),
        "Agent" => "invoke_agent".into(),
        _ if stem.contains('*') => {
            return Err("a wildcard can stand only for all of a server's tools");
        }
        _ if tool.starts_with("mcp__") => tool.replacen("__", "_", 2),
        _ => tool.into(),
    })
}

/// A path arrives as the model wrote it. An absolute one is known by the project folder's name,
/// since the file is shared and can hold no path of this machine.
///
/// The client skips a rule that repeats a group with a repetition in it, hence `(…|)` for `(…)?`.
fn file_regex(pattern: &str, project: &str) -> Result<String, &'static str> {
    let inside = pattern.strip_prefix('/').filter(|rest| !rest.starts_with('/'));
    let inside = inside.ok_or("Gemini CLI's rules cannot name a file outside the project")?;
    if inside.contains(['[', '\\', '"']) {
        return Err("this pattern has no form in a Gemini CLI rule");
    }
    let names = inside.trim_end_matches('/').split('/').map(|name| match name {
        "**" => r#"([^"/][^"]*/|)"#.to_owned(),
        _ => regex(name, r#"[^"/]*"#).replace(r"\?", r#"[^"/]"#) + "/",
    });
    let names: String = names.collect();
    let path = match names.strip_suffix('/') {
        Some(path) => format!(r#"{path}["/]"#),
        None => format!(r#"{names}[^"/]"#),
    };
    Ok(format!(r#"\x00"file_path":"(\./|/([^"]*/|){}/|){path}"#, regex(project, r"\*")))
}

/// `text` as a regular expression, with `star` in place of each `*`.
fn regex(text: &str, star: &str) -> String {
    let piece = |letter: char| match letter {
        '*' => star.to_owned(),
        _ if r"\.+?()|[]{}^$".contains(letter) => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(piece).collect()
}

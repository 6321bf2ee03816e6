//! Codex's prefix rules for commands, and a permission profile for paths.

use std::collections::BTreeMap;

use serde_json::json;
use vetogate_policy::Verdict;
use vetogate_policy::portable::{PortableRule, PortableTarget};

use super::locations::LOCATIONS;
use crate::rules::{Export, ProjectFolders, message};
use crate::settings::{Addition, MarkedBlock, SettingsEdit, SettingsSyntax};

const PROFILE: &str = "vetogate";
const CHOICE: &str = "default_permissions";

pub(super) fn prefix_rule(words: &[impl serde::Serialize], verdict: Verdict, why: &str) -> String {
    let decision = if verdict == Verdict::Deny { "forbidden" } else { "prompt" };
    format!(
        "prefix_rule(pattern={}, decision=\"{decision}\", justification={})",
        json!(words),
        json!(why)
    )
}

pub(super) fn add(export: &mut Export, bars: &[PortableRule], folders: ProjectFolders<'_>) {
    // Each path, and whether it may not even be read.
    let mut paths = BTreeMap::new();
    for bar in bars {
        let reason = match &bar.what {
            PortableTarget::Command(words) if words.iter().any(|word| word.contains('*')) => {
                "a prefix rule has no wildcards"
            }
            PortableTarget::Command(words) => {
                export.rules.push(prefix_rule(words, bar.verdict, &message(bar)));
                continue;
            }
            PortableTarget::Host(_) | PortableTarget::Tool(_) => {
                "Codex's rules name only commands and paths"
            }
            _ if bar.verdict != Verdict::Deny => "a permission profile cannot ask",
            PortableTarget::Read(path) | PortableTarget::Write(path) => {
                let hides = matches!(bar.what, PortableTarget::Read(_));
                match profile_path(path, hides, folders) {
                    Ok(path) => {
                        *paths.entry(path).or_insert(false) |= hides;
                        continue;
                    }
                    Err(reason) => reason,
                }
            }
        };
        export.leave_out(bar, reason);
    }
    let folder = folders.root.join(LOCATIONS.files.folder);
    let rules = Addition::Block(MarkedBlock::hashed(export.rules.join("\n")));
    export.files.push((folder.join("rules/vetogate-export.rules"), rules));
    if !paths.is_empty() {
        let edits = profile(export, &paths, folders);
        export
            .files
            .push((folder.join("config.toml"), Addition::Settings(SettingsSyntax::Toml, edits)));
    }
}

fn profile_path<'a>(
    pattern: &'a str,
    hides: bool,
    folders: ProjectFolders<'_>,
) -> Result<&'a str, &'static str> {
    let path = pattern.trim_end_matches("/**").trim_end_matches('/');
    if path.is_empty() || path.contains('\\') {
        return Err("a permission profile cannot name this path");
    }
    if path.contains(['*', '?', '[']) {
        return hides
            .then_some(pattern)
            .ok_or("a permission profile takes no wildcard in a read-only path");
    }
    // Codex would put an empty file in its place while a command runs.
    let is_missing = |it: &str| !it.starts_with('/') && !folders.root.join(it).exists();
    if path.strip_prefix('/').is_some_and(is_missing) {
        return Err("it does not exist yet: export again once it does");
    }
    Ok(path)
}

fn profile(
    export: &mut Export,
    paths: &BTreeMap<&str, bool>,
    folders: ProjectFolders<'_>,
) -> Vec<SettingsEdit> {
    let mut edits = vec![SettingsEdit::set(&["permissions", PROFILE, "extends"], ":workspace")];
    for (path, &hides) in paths {
        let access = if hides { "deny" } else { "read" };
        let key = path.strip_prefix('/').unwrap_or(path);
        let mut keys = vec!["permissions", PROFILE, "filesystem"];
        keys.extend((!key.starts_with(['/', '~'])).then_some(":workspace_roots"));
        keys.push(key);
        export.rules.push(format!("{} = \"{access}\"", json!(key)));
        edits.push(SettingsEdit::set(&keys, access));
    }
    // The profile is not made the default over the user's own choice, which may be stricter.
    let chosen = folders.settings(&LOCATIONS).find_map(|(file, settings)| {
        let is_set = |key: &&str| settings.get(key).is_some_and(|value| value != PROFILE);
        Some((file, [CHOICE, "sandbox_mode"].into_iter().find(is_set)?))
    });
    export.notes.push(match &chosen {
        Some((file, key)) => format!(
            "The profile `{PROFILE}` is not in force, because `{key}` in {} chooses the sandbox. Set {CHOICE} = \"{PROFILE}\" in its place.",
            file.display()
        ),
        None => format!("The profile `{PROFILE}` binds every program that Codex starts, such as a build that loads a closed file."),
    });
    edits.extend(chosen.is_none().then(|| SettingsEdit::set(&[CHOICE], PROFILE)));
    edits
}

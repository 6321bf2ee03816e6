//! Claude Code reloads its settings in the middle of a session, and asks the hook first.

use std::path::PathBuf;

use serde_json::Value;
use vetogate_policy::{SettingsChange, settings_change};
use vetogate_sys::files::resolved;
use vetogate_text::without_bom;

use super::locations::{LOCATIONS, PLUGIN_VARIABLE};
use crate::process::HOOK;
use crate::protocol::ConfigChange;

/// The text completes a sentence that starts with "This".
pub(super) fn hook_loss(
    &ConfigChange { path, cwd, home, facts }: &ConfigChange<'_>,
) -> Option<String> {
    let after = facts.text(path);
    if let SettingsChange::HookOff(how) = settings_change(path, None, after.as_deref()) {
        return Some(how);
    }
    // The old text is gone by now, but this process shows that the hook was registered. Unless
    // a plugin did that, it was in the user's file, or it is still in another.
    let users = LOCATIONS.user_folder(home).join(LOCATIONS.hook_file);
    let registers =
        |file: &PathBuf| facts.text(file).is_some_and(|text| registers_this_hook(&text));
    let is_lost = resolved(path) == resolved(&users)
        && facts.variable(PLUGIN_VARIABLE).is_none()
        && !LOCATIONS.settings_files(home, cwd).iter().any(registers);
    is_lost.then(|| "removes or alters Vetogate's hook".to_owned())
}

/// Whether these settings start the hook with its present arguments, on every call and change.
fn registers_this_hook(settings: &str) -> bool {
    let settings: Value = serde_json::from_str(without_bom(settings)).unwrap_or_default();
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let is_this = |handler: &Value| {
        let words =
            list(handler.get("args")).chain(handler.get("command")).filter_map(Value::as_str);
        let line = words.collect::<Vec<_>>().join(" ");
        line.contains(HOOK)
            && arguments.iter().all(|argument| line.contains(&*argument.to_string_lossy()))
            && ["if", "async"].iter().all(|key| handler.get(key).is_none())
    };
    let takes_all = |group: &&Value| group.get("matcher").is_none_or(|it| it == "*" || it == "");
    ["/hooks/PreToolUse", "/hooks/ConfigChange"].iter().all(|event| {
        let groups = list(settings.pointer(event)).filter(takes_all);
        groups.flat_map(|group| list(group.get("hooks"))).any(is_this)
    })
}

fn list(value: Option<&Value>) -> impl Iterator<Item = &Value> {
    value.and_then(Value::as_array).into_iter().flatten()
}

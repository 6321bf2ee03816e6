//! The settings of VS Code that decide what its agents may do unasked.

use jsonc_parser::ParseOptions;
use serde_json::Value;
use vetogate_text::without_bom;

/// Parts of the names of those settings, in lower case.
const AGENT_KEYS: [&str; 9] = [
    "autoapprov",
    "chat.permissions",
    "chat.agent.sandbox",
    "chat.tools.terminal.sandbox",
    "chat.hook",
    "chat.usehooks",
    "skippermissions",
    "permissionmode",
    "yolomode",
];

pub(super) fn names_agent_key(text: &str) -> bool {
    let text = text.to_lowercase();
    AGENT_KEYS.iter().any(|key| text.contains(key))
}

pub(super) fn changes_agent_keys(before: &str, after: &str) -> bool {
    match (agent_settings(before), agent_settings(after)) {
        (Some(old), Some(new)) => old != new,
        _ => names_agent_key(after),
    }
}

fn agent_settings(text: &str) -> Option<serde_json::Map<String, Value>> {
    let text = without_bom(text);
    let file: Value = jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).ok()?;
    // A workspace file has them under `settings`.
    let tables = [Some(&file), file.get("settings")].into_iter().filter_map(|it| it?.as_object());
    let entries = tables.flatten().filter(|(key, value)| {
        *key != "settings"
            && (names_agent_key(key)
                || (key.starts_with("chat") && names_agent_key(&value.to_string())))
    });
    Some(entries.map(|(key, value)| (key.clone(), value.clone())).collect())
}

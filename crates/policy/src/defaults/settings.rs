//! Compares an agent's settings before and after a change.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_effects::hosts::{self, HostFiles};
use vetogate_text::{listed, without_bom};

use super::mistyped::mistyped;

/// What the command of our own hook always holds.
const OUR_HOOK: &str = "vetogate-hook";
/// For a host that strips comments, and then reads strict JSON.
pub const ONLY_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The most serious effect of a change. The text completes a sentence that starts with "This".
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SettingsChange {
    Ordinary,
    /// It changes the hook, environment, plugin or sandbox keys, or cannot be read.
    Protected(String),
    /// Our hook would no longer run.
    HookOff(String),
}

/// Compares two versions of the settings file at `path`. `None` is no file.
pub fn settings_change(path: &Path, before: Option<&str>, after: Option<&str>) -> SettingsChange {
    let had_hook = before.is_some_and(|text| text.contains(OUR_HOOK));
    let old = parse(path, before).unwrap_or_default();
    let Some(new) = parse(path, after) else {
        return if had_hook {
            SettingsChange::HookOff("breaks the file that registers Vetogate's hook".to_owned())
        } else {
            SettingsChange::Protected("writes settings that cannot be read".to_owned())
        };
    };
    let kept = registrations(&new);
    if registrations(&old).iter().any(|registration| !kept.contains(registration))
        || (had_hook && old.is_null() && kept.is_empty())
    {
        return SettingsChange::HookOff("removes or alters Vetogate's hook".to_owned());
    }
    let switched = switches(&old);
    if let Some(key) = switches(&new).into_iter().find(|key| !switched.contains(key)) {
        return SettingsChange::HookOff(format!("switches the hook off with `{key}`"));
    }
    let mut owners = hosts::ALL.iter().filter(|host| belongs_to(host, path, &new));
    let newly_mistyped =
        |host| mistyped(host, &new).into_iter().next().filter(|_| mistyped(host, &old).is_empty());
    if let Some(value) = owners.find_map(|host| newly_mistyped(host)) {
        let what = format!("gives a setting the wrong type ({value}), so that");
        return match kept.is_empty() {
            true => SettingsChange::Protected(format!("{what} the whole file is dropped")),
            false => SettingsChange::HookOff(format!("{what} Vetogate's hook is dropped")),
        };
    }
    let in_toml = hosts::each(|host| host.protected_in_toml).filter(|_| is_toml(path));
    let mut keys = hosts::each(|host| host.protected).chain(in_toml);
    match keys.find(|key| old.pointer(key) != new.pointer(key)) {
        Some(key) => SettingsChange::Protected(format!("changes `{}`", dotted(key))),
        None => SettingsChange::Ordinary,
    }
}

/// The publish lock variable that the change turns on, if any.
pub(super) fn opened_lock(path: &Path, before: Option<&str>, after: &str) -> Option<&'static str> {
    let (old, new) = (parse(path, before).unwrap_or_default(), parse(path, Some(after))?);
    let is_on = |settings: &Value, name: &str| {
        let tables = hosts::each(|host| host.variable_tables).map(|table| settings.pointer(table));
        tables.filter_map(|table| table?.get(name)).any(|value| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
            !text.is_empty() && !listed("0 false no off", &text)
        })
    };
    PUBLISH_LOCKS.into_iter().find(|name| is_on(&new, name) && !is_on(&old, name))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether the file lies in the folder of a host that takes comments in JSON.
fn allows_comments(path: &Path) -> bool {
    let Some(parent) = path.iter().rev().nth(1) else { return false };
    let hosts = hosts::ALL.iter().filter(|host| host.allows_comments);
    let mut folders = hosts.flat_map(|it| [it.folder, it.managed_on_linux, it.managed_on_macos]);
    folders.any(|it| Path::new(it).file_name().is_some_and(|it| it.eq_ignore_ascii_case(parent)))
}

/// Whether the file is this host's. A variable can rename the host's folder, so the argument of our
/// hook is checked too.
fn belongs_to(host: &HostFiles, path: &Path, settings: &Value) -> bool {
    let mut names = path.iter().rev().take(2).map(|name| name.to_string_lossy().to_lowercase());
    let mut handlers = registrations(settings).into_iter().map(|(.., handler)| handler);
    names.any(|name| name.contains(host.id))
        || handlers.any(|it| it.pointer("/args/0").is_some_and(|id| id == host.id))
}

/// A JSON pointer as a person would write the key.
pub fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".")
}

fn parse(path: &Path, text: Option<&str>) -> Option<Value> {
    let text = without_bom(text.unwrap_or_default()).trim();
    if text.is_empty() {
        Some(Value::Object(serde_json::Map::new()))
    } else if is_toml(path) {
        toml::from_str(text).ok()
    } else if allows_comments(path) {
        jsonc_parser::parse_to_serde_value(text, &ONLY_COMMENTS).ok()?
    } else {
        serde_json::from_str(text).ok()
    }
}

/// Each place where our hook is registered: the event, the rest of its group, and the handler.
fn registrations(settings: &Value) -> Vec<(&str, Value, &Value)> {
    let mut found = Vec::new();
    for (event, groups) in settings.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let mut conditions = group.as_object().cloned().unwrap_or_default();
            conditions.remove("hooks");
            let handlers = group.get("hooks").and_then(Value::as_array).into_iter().flatten();
            let ours = handlers.filter(|handler| handler.to_string().contains(OUR_HOOK));
            found.extend(ours.map(|handler| (&**event, conditions.clone().into(), handler)));
        }
    }
    found
}

/// The keys with which these settings keep our hook from running.
fn switches(settings: &Value) -> Vec<String> {
    let table = |key| settings.pointer(key).and_then(Value::as_object).into_iter().flatten();
    let profiles = table("/profiles").map(|(_, profile)| profile);
    let levels: Vec<_> = profiles.chain([settings]).collect();
    let is_set = |key, off: bool| levels.iter().any(|it| it.pointer(key) == Some(&off.into()));
    let all =
        hosts::ALL.iter().flat_map(|it| [it.switches, it.managed_switches, it.former_switches]);
    let plain = all.flatten().filter(|(key, off)| is_set(key, *off)).map(|(key, _)| key);
    let lists = hosts::ALL.iter().flat_map(|it| [it.disabling_lists, it.former_disabling_lists]);
    let lists = lists.flatten().filter(|key| {
        settings.pointer(key).is_some_and(|names| names.to_string().contains("vetogate"))
    });
    let plugins = hosts::each(|host| host.plugin_tables).filter(|key| {
        table(key).any(|(name, enabled)| name.starts_with("vetogate") && *enabled == false)
    });
    plain.chain(lists).chain(plugins).map(|key| dotted(key)).collect()
}

//! Codex skips, with no warning, each hook that its user has not trusted exactly as it is.

use serde_json::{Value, json};
use vetogate_sys::digest;
use vetogate_sys::files::resolved;

use crate::doctor::{
    HookChecks, HookEntry, HookFault, LoadedSettings, Loading, SettingsFile, SettingsOrigin,
    ignored_arguments, in_bash, lacks_on_failure, nested_denial,
};

const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
const REVIEW: &str = "Start `codex` here and trust Vetogate's hooks when it says \"Hooks need review\", \
                      or run `vetogate init --managed`.";

pub(super) const CHECKS: HookChecks = HookChecks {
    loading: Loading {
        plugins: |_| Vec::new(),
        project_only: &[],
        variables: None,
        entries: SettingsFile::nested_entries,
    },
    faults,
    command: |_, entry| in_bash(entry),
    denial: nested_denial,
};

fn faults(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Vec<HookFault> {
    let form = [ignored_arguments("Codex", settings, entry), lacks_on_failure(settings, entry)];
    form.into_iter().flatten().chain(distrust(settings, entry)).collect()
}

fn distrust(settings: &LoadedSettings<'_>, entry: &HookEntry<'_>) -> Vec<HookFault> {
    if entry.file.is_managed() {
        return Vec::new();
    }
    let is_own = |path: &std::path::Path| path == settings.user_folder.join("config.toml");
    let config = settings.files.iter().find(|file| is_own(&file.path)).map(|file| &file.value);
    let mut faults = Vec::new();
    if entry.file.origin == SettingsOrigin::Project && !trusts_project(settings, config) {
        let name = settings.name(&entry.file.path);
        faults.push(HookFault::new(
            format!("Codex does not trust this project, so it skips {name}."),
            REVIEW,
        ));
    }
    let mut problems = [
        ("is not trusted", Vec::new()),
        ("has changed since it was trusted", Vec::new()),
        ("is disabled with `enabled = false` under `hooks.state`", Vec::new()),
    ];
    for hook in entry.file.nested_entries() {
        let state = state_of(&hook, config);
        let [untrusted, changed, disabled] = &mut problems;
        let problem = match state.and_then(|state| state.get("trusted_hash")) {
            _ if state.is_some_and(|it| it.get("enabled") == Some(&json!(false))) => disabled,
            None => untrusted,
            Some(hash) if *hash != *hash_of(&hook) => changed,
            Some(_) => continue,
        };
        problem.1.push(hook.event);
    }
    for (problem, events) in problems.iter().filter(|(_, events)| !events.is_empty()) {
        let what = format!("The hook {problem}, so Codex skips it for {}.", events.join(", "));
        faults.push(HookFault::new(what, REVIEW));
    }
    faults
}

fn trusts_project(settings: &LoadedSettings<'_>, config: Option<&Value>) -> bool {
    let level = |folder: &std::path::Path| {
        config?.get("projects")?.get(folder.to_str()?)?.get("trust_level")
    };
    settings.at.folder.ancestors().find_map(level).is_some_and(|level| level == "trusted")
}

fn state_of<'a>(hook: &HookEntry<'_>, config: Option<&'a Value>) -> Option<&'a Value> {
    let (states, (group, index)) = (config?.pointer("/hooks/state")?, hook.position);
    let event = snake_case(hook.event);
    // A folder that a variable names has its links followed.
    let followed = resolved(hook.file.path.parent()?).join(hook.file.path.file_name()?);
    let key = |path: &std::path::PathBuf| format!("{}:{event}:{group}:{index}", path.display());
    [&hook.file.path, &followed].into_iter().find_map(|path| states.get(key(path)))
}

/// What Codex reports as the hook's `currentHash`: that of its settings, with sorted keys.
fn hash_of(hook: &HookEntry<'_>) -> String {
    let timeout = hook.handler.get("timeout").and_then(Value::as_u64);
    let handler = without_nulls(json!({
        "async": hook.flag("async"),
        "command": hook.command(),
        "onFailure": hook.text("onFailure"),
        "statusMessage": hook.text("statusMessage"),
        "timeout": timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS),
        "type": "command",
    }));
    let event = snake_case(hook.event);
    let group = json!({ "event_name": event, "hooks": [handler], "matcher": hook.matcher() });
    format!("sha256:{}", digest(without_nulls(group).to_string()))
}

fn without_nulls(mut table: Value) -> Value {
    table.as_object_mut().into_iter().for_each(|table| table.retain(|_, it| !it.is_null()));
    table
}

fn snake_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(at, letter)| {
        let gap = (at > 0 && letter.is_ascii_uppercase()).then_some('_');
        gap.into_iter().chain([letter.to_ascii_lowercase()])
    });
    letters.collect()
}

//! Codex skips, without a word, each hook that its user has not trusted exactly as it is.

use serde_json::{Value, json};
use vetogate_sys::digest;
use vetogate_sys::files::resolved;

use super::Fault;
use super::settings::{Entry, Settings, Source};

const DEFAULT_TIMEOUT_SECONDS: u64 = 600;
const REVIEW: &str = "Start `codex` here and trust Vetogate's hooks when it says \"Hooks need review\", \
                      or run `vetogate init --managed`.";

pub fn faults(settings: &Settings<'_>, entry: &Entry<'_>) -> Vec<Fault> {
    if entry.file.is_managed() {
        return Vec::new();
    }
    let is_own = |path: &std::path::Path| path == settings.user_folder.join("config.toml");
    let config = settings.files.iter().find(|file| is_own(&file.path)).map(|file| &file.value);
    let mut faults = Vec::new();
    if entry.file.source == Source::Project && !trusts_project(settings, config) {
        let name = settings.subject.name(&entry.file.path);
        faults.push(Fault::new(
            format!("Codex does not trust this project, so it skips {name}."),
            REVIEW,
        ));
    }
    let mut problems = [
        ("is not trusted", Vec::new()),
        ("has changed since it was trusted", Vec::new()),
        ("is disabled with `enabled = false` under `hooks.state`", Vec::new()),
    ];
    for hook in entry.file.entries() {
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
        faults.push(Fault::new(what, REVIEW));
    }
    faults
}

fn trusts_project(settings: &Settings<'_>, config: Option<&Value>) -> bool {
    let level = |folder: &std::path::Path| {
        config?.get("projects")?.get(folder.to_str()?)?.get("trust_level")
    };
    settings.subject.folder().ancestors().find_map(level).is_some_and(|level| level == "trusted")
}

fn state_of<'a>(hook: &Entry<'_>, config: Option<&'a Value>) -> Option<&'a Value> {
    let (states, (group, index)) = (config?.pointer("/hooks/state")?, hook.position);
    let event = snake_case(hook.event);
    // A folder that a variable names has its links followed.
    let followed = resolved(hook.file.path.parent()?).join(hook.file.path.file_name()?);
    let key = |path: &std::path::PathBuf| format!("{}:{event}:{group}:{index}", path.display());
    [&hook.file.path, &followed].into_iter().find_map(|path| states.get(key(path)))
}

/// What Codex reports as the hook's `currentHash`: that of its settings, with sorted keys.
fn hash_of(hook: &Entry<'_>) -> String {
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

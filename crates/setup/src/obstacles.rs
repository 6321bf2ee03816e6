//! Settings under which a host would skip the hook without a word.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use vetogate_hosts::Host;
use vetogate_policy::mistyped;

use crate::change::read_text;
use crate::layers::syntax;

/// Fails if the hook would not run in `folder`.
pub fn check(host: Host, home: &Path, folder: &Path, managed: bool) -> Result<()> {
    let user = host.user_folder(home);
    for file in host.settings_files(home, folder) {
        let is_machines = file.starts_with(host.managed_folder());
        let is_loaded = is_machines || file.starts_with(&user) || file.starts_with(folder);
        // A file that cannot be parsed switches nothing off, and is reported if we must edit it.
        let text = read_text(&file).ok().flatten().filter(|_| is_loaded);
        let Some(settings) = text.and_then(|text| syntax(host, &file).parse(&text).ok()) else {
            continue;
        };
        let name = file.display();
        if let Some(key) = switch(host, &settings, managed).filter(|_| is_machines || !managed) {
            let or = if managed { "" } else { ", or use --managed" };
            bail!(
                "nothing was changed, because `{key}` in {name} would switch the hook off: remove it{or}"
            );
        }
        if let Some(value) = mistyped(vetogate_effects::hosts::CLAUDE, &settings)
            .first()
            .filter(|_| host == Host::Claude && file == user.join("settings.json"))
        {
            bail!("nothing was changed, because Claude Code ignores all of {name}: {value}");
        }
    }
    Ok(())
}

/// The key with which these settings switch hooks off. `managed` says that ours is the machine's.
pub fn switch(host: Host, settings: &Value, managed: bool) -> Option<String> {
    let (switches, only_managed): (&[_], _) = match host {
        Host::Claude => (&[("/disableAllHooks", true)], Some(("/allowManagedHooksOnly", true))),
        Host::Codex => (
            &[("/features/hooks", false), ("/features/codex_hooks", false)],
            Some(("/allow_managed_hooks_only", true)),
        ),
        Host::Gemini => (&[("/hooksConfig/enabled", false)], None),
    };
    let disabled = settings.pointer("/hooksConfig/disabled").and_then(Value::as_array);
    if disabled.is_some_and(|names| names.contains(&json!("vetogate"))) {
        return Some("hooksConfig.disabled".to_owned());
    }
    let mut switches = switches.iter().copied().chain(only_managed.filter(|_| !managed));
    let (pointer, _) =
        switches.find(|(pointer, off)| settings.pointer(pointer) == Some(&json!(off)))?;
    Some(pointer.trim_start_matches('/').replace('/', "."))
}

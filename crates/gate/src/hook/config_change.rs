//! Claude Code reloads its settings in mid-session, and asks the hook first.

use std::path::{Path, PathBuf};

use serde_json::Value;
use vetogate_authority::{Log, LogStatus};
use vetogate_effects::{Act, Action, Call, Facts};
use vetogate_hosts::Reply;
use vetogate_policy::{SettingsChange, settings_change};
use vetogate_sys::files::resolved;
use vetogate_text::without_bom;

use super::{Hook, HookError};
use crate::message::safe_line;
use crate::{DiskFacts, Purpose, rule};

impl Hook<'_> {
    /// The refusal, if loading the file at `path` would switch the hook off in a guarded session.
    pub(super) fn refuse_config_change(
        &self,
        cwd: &Path,
        path: &Path,
    ) -> Result<Option<Reply>, HookError> {
        let facts = DiskFacts::new(self.system, None);
        let Some(how) = self.switches_off(cwd, path, &facts) else { return Ok(None) };
        let call =
            Call { tool: "ConfigChange".to_owned(), cwd: cwd.to_owned(), action: Action::Inert };
        let evaluation = rule(&call, self.start().as_deref(), &facts, Purpose::Guard)?;
        if evaluation.accepted.is_none() {
            return Ok(None);
        }
        let mut entry = self.entry(format!("{}: {}", call.tool, path.display()), LogStatus::Denied);
        entry.reason = format!("This {how}.");
        (entry.rule, entry.project) = (Some(Act::HookOff.id().to_owned()), evaluation.project);
        // The change is refused whether or not that can be logged.
        let _ = Log::new(self.system).append(&entry);
        Ok(Some(Reply::block(&format!(
            "Vetogate [{}]: {}\nWhy: No later call would be judged, so this session keeps its old settings.\nNext: Restore the file, or the next session will obey it. A person removes the hook with `vetogate uninstall`.",
            Act::HookOff.id(),
            safe_line(&format!("The change to {} {how}.", path.display())),
        ))))
    }

    fn switches_off(&self, cwd: &Path, path: &Path, facts: &dyn Facts) -> Option<String> {
        let after = facts.text(path);
        if let SettingsChange::HookOff(how) = settings_change(path, None, after.as_deref()) {
            return Some(how);
        }
        // The old text is gone by now, but this process shows that the hook was registered. Unless
        // a plugin did that, it was in the user's file, or it is still in another.
        let home = &self.system.home;
        let users = self.host.user_folder(home).join("settings.json");
        let registers =
            |file: &PathBuf| facts.text(file).is_some_and(|text| registers_this_hook(&text));
        let is_lost = resolved(path) == resolved(&users)
            && facts.variable("CLAUDE_PLUGIN_ROOT").is_none()
            && !self.host.settings_files(home, cwd).iter().any(registers);
        is_lost.then(|| "removes or alters Vetogate's hook".to_owned())
    }
}

/// Whether these settings start the hook with its present arguments, on every call and change.
fn registers_this_hook(settings: &str) -> bool {
    let settings: Value = serde_json::from_str(without_bom(settings)).unwrap_or_default();
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let is_this = |handler: &Value| {
        let words =
            list(handler.get("args")).chain(handler.get("command")).filter_map(Value::as_str);
        let line = words.collect::<Vec<_>>().join(" ");
        line.contains("vetogate-hook")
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

//! The settings that Claude Code is handed on its command line.

use serde_json::Value;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{Act, word};

pub fn settings(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    for given in args.values("--settings") {
        let text = match given.trim_start().starts_with('{') {
            true => Some(given.into()),
            false => analysis.file_text(&analysis.path(&process.cwd, given)),
        };
        let Some(text) = text else { continue };
        let settings: Value = serde_json::from_str(&text).unwrap_or_default();
        let has = |key| settings.get(key).is_some_and(|value| *value != false);
        if has("disableAllHooks") {
            analysis.act(Act::HookOff, "starts an agent with its hooks switched off");
        } else if has("env") || has("enabledPlugins") || !word::is_known(&text) {
            analysis
                .act(Act::AgentControls, "starts an agent with settings that can stop the hook");
        }
    }
    Stream::unknown()
}

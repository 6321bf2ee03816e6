//! The settings that an agent client is handed with `--settings`, as JSON or as a file.

use serde_json::Value;

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::{OperationKind, hosts, word};

pub fn settings(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    for given in args.values("--settings") {
        let text = match given.trim_start().starts_with('{') {
            true => Some(given.into()),
            false => analysis.file_text(&analysis.path(&process.cwd, given)),
        };
        let Some(text) = text else { continue };
        let settings: Value = serde_json::from_str(&text).unwrap_or_default();
        let differs = |key, from: bool| settings.pointer(key).is_some_and(|value| *value != from);
        let mut tables =
            hosts::each(|it| it.variable_tables).chain(hosts::each(|it| it.plugin_tables));
        if hosts::each(|it| it.switches).any(|(key, off)| differs(key, !off)) {
            analysis
                .operation(OperationKind::HookOff, "starts an agent with its hooks switched off");
        } else if tables.any(|key| differs(key, false)) || !word::is_known(&text) {
            analysis.operation(
                OperationKind::AgentControls,
                "starts an agent with settings that can stop the hook",
            );
        }
    }
    Stream::unknown()
}

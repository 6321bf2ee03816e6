//! What a call is called, in the log and in its session's journal.

use vetogate_effects::{Call, ToolInput};
use vetogate_hosts::ToolUse;
use vetogate_sys::files;

/// What ties the event after a tool to the one before it. Some clients give calls no id.
pub(crate) fn call_key(tool: &ToolUse<'_>) -> String {
    tool.id.clone().unwrap_or_else(|| match &tool.call.tool_input {
        ToolInput::Shell { command, .. } => files::name_for(command),
        _ => files::name_for(item(&tool.call)),
    })
}

/// The call in a few words, without the contents of files.
pub fn item(call: &Call) -> String {
    let subject = match &call.tool_input {
        ToolInput::Shell { command, .. } | ToolInput::ForeignShell { command, .. } => {
            command.clone()
        }
        ToolInput::Read { paths: names } | ToolInput::Fetch { urls: names } => names.join(" "),
        ToolInput::Search { path, .. } | ToolInput::Write { path, .. } => path.clone(),
        ToolInput::ApplyPatch { patch } => {
            let headers = patch.lines().filter_map(|line| line.strip_prefix("*** "));
            headers.filter(|header| header.contains(": ")).collect::<Vec<_>>().join(", ")
        }
        ToolInput::Mcp { arguments, .. } => arguments.to_string(),
        ToolInput::Remote { summary } => summary.clone(),
        ToolInput::Oversized { digest } => format!("too large to show, SHA-256 {digest}"),
        ToolInput::StartAgent(_) | ToolInput::Inert => return call.tool.clone(),
    };
    format!("{}: {subject}", call.tool)
}

/// The same for a call that starts a subagent, which [`item`] does not tell from another.
pub(crate) fn start_key(tool: &ToolUse<'_>) -> String {
    tool.id.clone().unwrap_or_else(|| files::name_for(tool.input.get()))
}

//! What a call is called, in the log and in its session's journal.

use vetogate_effects::{Action, Call};
use vetogate_hosts::ToolUse;
use vetogate_sys::files;

/// What ties the event after a tool to the one before it. Some clients give calls no id.
pub(crate) fn call_key(tool: &ToolUse<'_>) -> String {
    tool.id.clone().unwrap_or_else(|| match &tool.call.action {
        Action::Shell { command, .. } => files::name_for(command),
        _ => files::name_for(item(&tool.call)),
    })
}

/// The call in a few words, without the contents of files.
pub fn item(call: &Call) -> String {
    let subject = match &call.action {
        Action::Shell { command, .. } | Action::ForeignShell { command, .. } => command.clone(),
        Action::Read { paths: names } | Action::Fetch { urls: names } => names.join(" "),
        Action::Search { path, .. } | Action::Write { path, .. } => path.clone(),
        Action::ApplyPatch { patch } => {
            let headers = patch.lines().filter_map(|line| line.strip_prefix("*** "));
            headers.filter(|header| header.contains(": ")).collect::<Vec<_>>().join(", ")
        }
        Action::Mcp { arguments, .. } => arguments.to_string(),
        Action::Remote { summary } => summary.clone(),
        Action::Oversized { digest } => format!("too large to show, SHA-256 {digest}"),
        Action::StartAgent(_) | Action::Inert => return call.tool.clone(),
    };
    format!("{}: {subject}", call.tool)
}

/// The same for a call that starts a subagent, which [`item`] does not tell from another.
pub(crate) fn start_key(tool: &ToolUse<'_>) -> String {
    tool.id.clone().unwrap_or_else(|| files::name_for(tool.input.get()))
}

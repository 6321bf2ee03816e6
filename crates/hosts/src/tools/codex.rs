//! Codex's tools. Its commands arrive under Claude Code's name, `Bash`.

use vetogate_effects::{Action, Launch};

use super::{Lookup, read, read_resource, shell};
use crate::fields::Fields;

#[rustfmt::skip]
const INERT: &[&str] = &[
    "close_agent", "create_goal", "followup_task", "get_goal", "interrupt_agent", "list_agents",
    "list_mcp_resource_templates", "list_mcp_resources", "request_permissions", "request_user_input",
    "request_user_input_async", "resume_agent", "send_input", "send_message", "tool_search",
    "update_goal", "update_plan", "wait", "wait_agent", "web_search",
];

pub(super) fn action(tool: &str, input: &Fields) -> Lookup {
    // Codex writes a namespace and a name together, with nothing between them.
    Ok(Some(match tool.strip_prefix("collaboration").unwrap_or(tool) {
        "apply_patch" => Action::ApplyPatch { patch: input.required("command")? },
        "view_image" => read(input.required("path")?),
        "write_stdin" => shell(input.text("chars")?.unwrap_or_default()),
        "read_mcp_resource" => read_resource(input)?,
        "spawn_agent" => Action::StartAgent(Launch::Subagent {
            name: input.hint("agent_type").or_else(|| Some("default".to_owned())),
            model: input.hint("model"),
            background: true,
        }),
        name if INERT.contains(&name) || name.starts_with("clock") => Action::Inert,
        _ => return Ok(None),
    }))
}

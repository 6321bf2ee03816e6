//! What each host's tools do, in host-neutral form.
//!
//! No two hosts give one name to different tools, so each table is tried for every host. Clients
//! that imitate another's payloads are then read correctly too.

mod claude;
mod codex;
mod gemini;

use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use vetogate_effects::{Action, Call, Content, Substitution};

use crate::Host;
use crate::fields::{Fields, PayloadError};

/// `None` when the tool is not in the table.
type Lookup = Result<Option<Action>, PayloadError>;

const INPUT: &str = "the tool's input";

/// Gemini CLI joins server and tool with one underscore, so it also sends them apart.
#[derive(Deserialize)]
pub(crate) struct McpName {
    server_name: String,
    tool_name: String,
}

impl McpName {
    fn split(tool: &str) -> Option<Self> {
        let (server, name) = match tool.strip_prefix("mcp__") {
            Some(rest) => rest.split_once("__")?,
            None => tool.strip_prefix("mcp_")?.split_once('_')?,
        };
        Some(Self { server_name: server.to_owned(), tool_name: name.to_owned() })
    }
}

pub(crate) fn call(
    host: Host,
    tool: String,
    mcp: Option<McpName>,
    input: &RawValue,
    cwd: &Path,
) -> Result<Call, PayloadError> {
    let mut cwd = cwd.to_owned();
    if let Some(McpName { server_name, tool_name }) = mcp.or_else(|| McpName::split(&tool)) {
        let tool = format!("mcp__{server_name}__{tool_name}");
        return Ok(Call { tool, cwd, action: outside_tool(server_name, tool_name, input)? });
    }
    let fields = Fields::parse(INPUT, input.get())?;
    let mut action = claude::action(&tool, &fields)?;
    if action.is_none() {
        action = codex::action(&tool, &fields)?;
    }
    if action.is_none() {
        action = gemini::action(&tool, &fields, &mut cwd)?;
    }
    let mut action = match action {
        Some(action) => action,
        // A tool newer than these tables is judged like an MCP tool, by its name and arguments.
        None => outside_tool(host.id().to_owned(), tool.clone(), input)?,
    };
    if let Action::Shell { unhooked_input, .. } = &mut action {
        // Codex's `write_stdin` types into a running command without any hook event.
        *unhooked_input = host == Host::Codex;
    }
    Ok(Call { tool, cwd, action })
}

fn outside_tool(server: String, name: String, input: &RawValue) -> Result<Action, PayloadError> {
    let arguments = serde_json::from_str(input.get())
        .map_err(|error| PayloadError::NotAnObject(INPUT, error))?;
    Ok(Action::Mcp { server, name, arguments })
}

fn shell(command: String) -> Action {
    Action::Shell { command, unhooked_input: false }
}

fn read(path: String) -> Action {
    Action::Read { paths: vec![path] }
}

fn write(input: &Fields, content: Content) -> Result<Action, PayloadError> {
    Ok(Action::Write { path: input.required("file_path")?, content })
}

fn write_whole(input: &Fields) -> Result<Action, PayloadError> {
    write(input, Content::Whole(Some(input.required("content")?)))
}

/// `everywhere` is the name of the tool's replace-all flag.
fn substitution(input: &Fields, everywhere: &'static str) -> Result<Substitution, PayloadError> {
    Ok(Substitution {
        old: input.required("old_string")?,
        new: input.required("new_string")?,
        everywhere: input.flag(everywhere)?,
    })
}

fn edit(input: &Fields, everywhere: &'static str) -> Result<Action, PayloadError> {
    let change = substitution(input, everywhere)?;
    // An empty old text is how both hosts create a file with their edit tool.
    let content = if change.old.is_empty() {
        Content::Whole(Some(change.new.into()))
    } else {
        Content::Substituted(vec![change])
    };
    write(input, content)
}

/// An MCP resource matters only when it is a local file.
fn read_resource(input: &Fields) -> Result<Action, PayloadError> {
    let uri = input.text("uri")?.unwrap_or_default();
    Ok(uri.strip_prefix("file://").map_or(Action::Inert, |path| read(path.to_owned())))
}

/// One glob that matches what any of these does.
fn any_of(globs: &[&str]) -> Option<String> {
    match globs {
        [] => None,
        [only] => Some((*only).to_owned()),
        _ => Some(format!("{{{}}}", globs.join(","))),
    }
}

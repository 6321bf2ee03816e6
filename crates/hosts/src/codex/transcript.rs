//! A line of a Codex rollout, turned into what Codex sends a hook.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use crate::transcripts::{Transcript, TranscriptFormat};

/// Marks what a script of the `exec` tool called. Only its completed item says what that was.
const NESTED_ID: &str = r#""id":"exec-"#;
const SHELLS: [&str; 4] = ["bash", "dash", "sh", "zsh"];
const RECORD_START: &str = r#"{"timestamp":"#;

pub(super) const FORMAT: TranscriptFormat = TranscriptFormat {
    folders: &["sessions", "archived_sessions"],
    marks: &[r#"_call""#, r#""session_meta""#, r#""turn_context""#, NESTED_ID],
    record_start: RECORD_START,
    call_ids: &["call_", "exec-"],
    recognises,
    read,
};

#[derive(Deserialize)]
struct RolloutLine {
    timestamp: Timestamp,
    #[serde(rename = "type")]
    kind: String,
    payload: Value,
}

/// A tool, its input, and the folder that the call names.
type ToolCall = (String, Value, Option<PathBuf>);

fn recognises(line: &[u8]) -> bool {
    line.starts_with(RECORD_START.as_bytes())
        && memchr::memmem::find(line, br#""payload":"#).is_some()
}

fn read(line: &[u8], session: &mut Transcript) -> serde_json::Result<()> {
    let RolloutLine { timestamp: time, kind, payload } = serde_json::from_slice(line)?;
    let (id, used) = match kind.as_str() {
        "session_meta" | "turn_context" => {
            session.agent =
                text(&payload, "agent_role").map(str::to_owned).or(session.agent.take());
            session.records_nested |= text(&payload, "history_mode") == Some("paginated");
            if let Some(cwd) = text(&payload, "cwd") {
                session.enter(cwd.into(), time);
            }
            return Ok(());
        }
        "response_item" if text(&payload, "name") == Some("exec") && !session.records_nested => {
            session.unreadable += 1;
            return Ok(());
        }
        "response_item" => (text(&payload, "call_id"), direct(&payload)),
        "event_msg" if text(&payload, "type") == Some("item_completed") => {
            let item = payload.get("item").unwrap_or(&Value::Null);
            (text(item, "id").filter(|id| id.starts_with("exec-")), nested(item))
        }
        _ => return Ok(()),
    };
    if let Some((id, (tool, input, folder))) = id.zip(used) {
        session.add(time, id.to_owned(), tool, to_raw_value(&input)?);
        session.calls.last_mut().into_iter().zip(folder).for_each(|(call, it)| call.cwd.push(it));
    }
    Ok(())
}

fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

fn direct(call: &Value) -> Option<ToolCall> {
    match (text(call, "type")?, text(call, "name")) {
        ("local_shell_call", _) => shell(call.get("action")?),
        ("custom_tool_call", Some("apply_patch")) => Some(patch(text(call, "input")?, None)),
        ("function_call", Some(name)) => {
            let arguments: Value = serde_json::from_str(text(call, "arguments")?).ok()?;
            let tool = match (text(call, "namespace").unwrap_or_default(), name) {
                (
                    "" | "functions",
                    "exec_command" | "shell" | "shell_command" | "container.exec",
                ) => {
                    return shell(&arguments);
                }
                ("" | "functions", "apply_patch") => {
                    return Some(patch(text(&arguments, "input")?, None));
                }
                // It fires no hook event.
                ("" | "functions", "write_stdin") => return None,
                ("functions", name) => name.to_owned(),
                (server, name) if server.starts_with("mcp__") => mcp_name(server, name),
                (namespace, name) => format!("{namespace}{name}"),
            };
            Some((tool, arguments, None))
        }
        _ => None,
    }
}

fn nested(item: &Value) -> Option<ToolCall> {
    match text(item, "type")? {
        "CommandExecution" => shell(item),
        "FileChange" => {
            let files = item.get("changes")?.as_object()?.iter().filter_map(file_in_patch);
            Some(patch(
                &format!("*** Begin Patch\n{}*** End Patch\n", files.collect::<String>()),
                None,
            ))
        }
        "McpToolCall" => {
            let tool = mcp_name(&format!("mcp__{}", text(item, "server")?), text(item, "tool")?);
            Some((tool, item.get("arguments").cloned().unwrap_or(json!({})), None))
        }
        _ => None,
    }
}

fn mcp_name(namespace: &str, tool: &str) -> String {
    let name = format!("{}__{}", namespace.trim_end_matches('_'), tool.trim_start_matches('_'));
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

fn shell(call: &Value) -> Option<ToolCall> {
    let folder = ["workdir", "working_directory", "cwd"].iter().find_map(|key| text(call, key));
    let folder = folder.map(|folder| {
        let address = url::Url::parse(folder).ok().and_then(|url| url.to_file_path().ok());
        address.unwrap_or_else(|| folder.into())
    });
    let command = match call.get("cmd").or(call.get("command"))? {
        Value::String(line) => line.clone(),
        words => match Vec::<&str>::deserialize(words).ok()?.as_slice() {
            [program, "-c" | "-lc", script]
                if SHELLS.iter().any(|it| Path::new(program).ends_with(it)) =>
            {
                (*script).to_owned()
            }
            ["apply_patch" | "applypatch", body] => return Some(patch(body, folder)),
            words => shlex::try_join(words.iter().copied()).ok()?,
        },
    };
    Some(("Bash".to_owned(), json!({ "command": command }), folder))
}

fn patch(patch: &str, folder: Option<PathBuf>) -> ToolCall {
    ("apply_patch".to_owned(), json!({ "command": patch }), folder)
}

fn file_in_patch((path, change): (&String, &Value)) -> Option<String> {
    Some(match text(change, "type")? {
        "add" => {
            let lines = text(change, "content")?.lines().flat_map(|line| ["+", line, "\n"]);
            format!("*** Add File: {path}\n{}", lines.collect::<String>())
        }
        "delete" => format!("*** Delete File: {path}\n"),
        _ => {
            let moved = text(change, "move_path").map(|to| format!("*** Move to: {to}\n"));
            let hunks = text(change, "unified_diff")?.lines();
            let hunks =
                hunks.flat_map(|line| [if line.starts_with("@@") { "@@" } else { line }, "\n"]);
            let (moved, hunks) = (moved.unwrap_or_default(), hunks.collect::<String>());
            format!("*** Update File: {path}\n{moved}{hunks}")
        }
    })
}

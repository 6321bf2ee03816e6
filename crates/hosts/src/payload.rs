//! What a host writes to the hook's standard input.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;
use vetogate_effects::{Action, Call, Launch};
use vetogate_text::without_bom;

use crate::fields::{Fields, PayloadError};
use crate::{Host, tools};

#[derive(Debug)]
pub struct Payload<'a> {
    /// Shared by an agent and its subagents. Empty if the host gave none.
    pub session: String,
    pub agent: Speaker,
    pub event: Event<'a>,
}

/// The agent that an event is from or about. Gemini CLI tells none of this.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Speaker {
    /// Its kind, such as `reviewer`.
    pub name: Option<String>,
    /// Only a subagent has one.
    pub id: Option<String>,
    pub model: Option<String>,
}

#[derive(Debug)]
pub enum Event<'a> {
    BeforeTool(ToolUse<'a>),
    /// The tool was started, whether or not it then succeeded.
    AfterTool(ToolUse<'a>),
    /// Claude Code is about to load a changed file. `path` is absent for settings that have none.
    ConfigChange {
        cwd: PathBuf,
        source: String,
        path: Option<PathBuf>,
    },
    SessionStart {
        cwd: PathBuf,
    },
    /// The agent has finished its answer.
    TurnEnd {
        cwd: PathBuf,
        /// The turn had ended before, and went on because of a hook's message.
        continued: bool,
    },
    SubagentStart {
        cwd: PathBuf,
    },
    SubagentStop,
    /// An event that we do not act on.
    Other,
}

#[derive(Debug, Clone)]
pub struct ToolUse<'a> {
    pub call: Call,
    /// Where the client says that it is. Unlike `call.cwd`, no tool argument moves it.
    pub client_cwd: PathBuf,
    /// The tool's arguments, exactly as the host sent them.
    pub input: &'a RawValue,
    /// The same before and after the tool. Gemini CLI has none.
    pub id: Option<String>,
    /// The kind of agent or subagent that makes the call, such as `reviewer`.
    pub agent: Option<String>,
    pub permission_mode: Option<String>,
    /// An after-tool event says that the tool failed or was interrupted.
    pub failed: bool,
    /// How long the tool ran, where an after-tool event says so.
    pub duration: Option<Duration>,
}

impl<'a> Payload<'a> {
    pub fn parse(host: Host, bytes: &'a [u8]) -> Result<Self, PayloadError> {
        let text = str::from_utf8(bytes).map_err(|_| PayloadError::NotUtf8)?;
        let text = without_bom(text).trim_ascii();
        if text.is_empty() {
            return Err(PayloadError::Empty);
        }
        let fields = Fields::parse("the payload", text)?;
        let event = match fields.required::<String>("hook_event_name")?.as_str() {
            "PreToolUse" | "BeforeTool" => Event::BeforeTool(ToolUse::read(host, &fields)?),
            "PostToolUse" | "AfterTool" => Event::AfterTool(ToolUse::read(host, &fields)?),
            "PostToolUseFailure" => {
                Event::AfterTool(ToolUse { failed: true, ..ToolUse::read(host, &fields)? })
            }
            "ConfigChange" => Event::ConfigChange {
                cwd: directory(&fields)?,
                source: fields.required("source")?,
                path: fields.optional("file_path")?,
            },
            "SessionStart" => Event::SessionStart { cwd: directory(&fields)? },
            // To fail at the end of a turn is to make the agent go on, again and again.
            "Stop" | "AfterAgent" => directory(&fields).map_or(Event::Other, |cwd| {
                Event::TurnEnd { cwd, continued: fields.hint("stop_hook_active").unwrap_or(false) }
            }),
            "SubagentStart" => Event::SubagentStart { cwd: directory(&fields)? },
            "SubagentStop" => Event::SubagentStop,
            _ => Event::Other,
        };
        let told = |name| fields.hint::<String>(name).filter(|text| !text.is_empty());
        let agent =
            Speaker { name: told("agent_type"), id: told("agent_id"), model: told("model") };
        Ok(Self { session: fields.hint("session_id").unwrap_or_default(), agent, event })
    }
}

impl<'a> ToolUse<'a> {
    fn read(host: Host, fields: &Fields<'a>) -> Result<Self, PayloadError> {
        let client_cwd = directory(fields)?;
        let (name, input) = (fields.required("tool_name")?, fields.raw("tool_input")?);
        let mut call =
            tools::call(host, name, fields.optional("mcp_context")?, input, &client_cwd)?;
        if let Action::StartAgent(Launch::Subagent { background, .. }) = &mut call.action {
            // Claude Code may wait for a subagent although the call did not ask it to.
            let response: Value = fields.hint("tool_response").unwrap_or_default();
            *background &= response.get("status").is_none_or(|status| status != "completed");
        }
        Ok(Self {
            call,
            client_cwd,
            input,
            id: fields.hint("tool_use_id"),
            agent: fields.text("agent_type")?,
            permission_mode: fields.hint("permission_mode"),
            failed: false,
            duration: fields.hint("duration_ms").map(Duration::from_millis),
        })
    }
}

impl Host {
    /// The call that this host would make with other arguments, such as those a signer changed.
    pub fn call(
        self,
        tool: &str,
        input: &RawValue,
        client_cwd: &Path,
    ) -> Result<Call, PayloadError> {
        tools::call(self, tool.to_owned(), None, input, client_cwd)
    }
}

fn directory(fields: &Fields) -> Result<PathBuf, PayloadError> {
    Some(fields.required::<PathBuf>("cwd")?)
        .filter(|cwd| cwd.is_absolute())
        .ok_or(PayloadError::RelativeDirectory)
}

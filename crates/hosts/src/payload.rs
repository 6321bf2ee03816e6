//! What a host writes to the hook's standard input.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;
use vetogate_effects::{Call, Launch, ToolInput};
use vetogate_text::without_bom;

use crate::events::EventKind;
use crate::fields::{Fields, PayloadError};
use crate::host::Host;
use crate::oversized;
use crate::protocol::Protocol;
use crate::tools::McpName;

const INPUT: &str = "the tool's input";

#[derive(Debug)]
pub struct Payload<'a> {
    /// Shared by an agent and its subagents. Empty if the host gave none.
    pub session: String,
    pub agent: Speaker,
    pub event: Event<'a>,
}

/// The agent that an event is from or about. Not every host tells this.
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
    /// The host is about to load a changed file. `path` is absent for settings that have none.
    ConfigChange {
        cwd: PathBuf,
        source: String,
        path: Option<PathBuf>,
    },
    SessionStart {
        cwd: PathBuf,
    },
    Prompt {
        cwd: PathBuf,
        text: String,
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
    /// The same before and after the tool. Not every host has one.
    pub id: Option<String>,
    /// The kind of agent or subagent that makes the call, such as `reviewer`.
    pub agent: Option<String>,
    pub permission_mode: Option<String>,
    /// An after-tool event says that the tool failed or was interrupted.
    pub failed: bool,
    /// It failed because a person or the client broke it off.
    pub interrupted: bool,
    /// How long the tool ran, where an after-tool event says so.
    pub duration: Option<Duration>,
}

impl<'a> Payload<'a> {
    pub fn parse(host: Host, bytes: &'a [u8]) -> Result<Self, PayloadError> {
        let fields = fields_of(bytes)?;
        let name: String = fields.required("hook_event_name")?;
        let kind = host.and_others().find_map(|protocol| protocol.events.kind(&name));
        let event = kind.map_or(Ok(Event::Other), |kind| Event::read(kind, host, &fields))?;
        let told = |name| fields.hint::<String>(name).filter(|text| !text.is_empty());
        let agent =
            Speaker { name: told("agent_type"), id: told("agent_id"), model: told("model") };
        Ok(Self { session: fields.hint("session_id").unwrap_or_default(), agent, event })
    }
}

fn fields_of(bytes: &[u8]) -> Result<Fields<'_>, PayloadError> {
    let text = str::from_utf8(bytes).map_err(|_| PayloadError::NotUtf8)?;
    let text = without_bom(text).trim_ascii();
    if text.is_empty() {
        return Err(PayloadError::Empty);
    }
    Fields::parse("the payload", text)
}

impl<'a> Event<'a> {
    fn read(kind: EventKind, host: Host, fields: &Fields<'a>) -> Result<Self, PayloadError> {
        Ok(match kind {
            EventKind::BeforeTool => Self::BeforeTool(ToolUse::read(host, fields)?),
            EventKind::AfterTool => Self::AfterTool(ToolUse::read(host, fields)?),
            EventKind::ToolFailed => {
                Self::AfterTool(ToolUse { failed: true, ..ToolUse::read(host, fields)? })
            }
            EventKind::ConfigChange => Self::ConfigChange {
                cwd: directory(fields)?,
                source: fields.required("source")?,
                path: fields.optional("file_path")?,
            },
            EventKind::SessionStart => Self::SessionStart { cwd: directory(fields)? },
            // An error here would keep the prompt from the agent.
            EventKind::Prompt => directory(fields).map_or(Self::Other, |cwd| Self::Prompt {
                cwd,
                text: fields.hint("prompt").unwrap_or_default(),
            }),
            // An error at the end of a turn would make the agent go on, again and again.
            EventKind::TurnEnd => directory(fields).map_or(Self::Other, |cwd| Self::TurnEnd {
                cwd,
                continued: fields.hint("stop_hook_active").unwrap_or(false),
            }),
            EventKind::SubagentStart => Self::SubagentStart { cwd: directory(fields)? },
            EventKind::SubagentStop => Self::SubagentStop,
        })
    }
}

impl<'a> ToolUse<'a> {
    /// Whether the tool takes the caller's words to another agent that is already running. An MCP
    /// tool with such a name counts too.
    pub fn carries_message(&self) -> bool {
        let mut names = Host::ALL.iter().flat_map(|host| host.protocol().tools.messengers);
        names.any(|name| self.call.tool.ends_with(name))
    }

    fn read(host: Host, fields: &Fields<'a>) -> Result<Self, PayloadError> {
        let client_cwd = directory(fields)?;
        let (name, input) = (fields.required("tool_name")?, fields.raw("tool_input")?);
        let mut call = host.call_in(Some(fields), name, input, &client_cwd)?;
        if let ToolInput::StartAgent(Launch::Subagent { background, .. }) = &mut call.tool_input {
            // A host may wait for a subagent although the call did not ask it to.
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
            interrupted: fields.hint("is_interrupt").unwrap_or(false),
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
        self.call_in(None, tool.to_owned(), input, client_cwd)
    }

    /// The host that a payload seems to come from.
    pub fn sender_of(payload: &[u8]) -> Self {
        let Ok(fields) = fields_of(payload) else { return Self::default() };
        Self::ALL
            .into_iter()
            .rfind(|host| (host.protocol().recognises)(&fields))
            .unwrap_or_default()
    }

    /// Its own protocol, and then the others': a client may imitate another's events and tools.
    fn and_others(self) -> impl Iterator<Item = &'static Protocol> {
        let others = Self::ALL.into_iter().filter(move |other| *other != self);
        [self].into_iter().chain(others).map(Self::protocol)
    }

    fn call_in(
        self,
        payload: Option<&Fields<'_>>,
        tool: String,
        input: &RawValue,
        cwd: &Path,
    ) -> Result<Call, PayloadError> {
        let mut cwd = cwd.to_owned();
        let mcp = self.and_others().find_map(|it| (it.tools.mcp_name)(&tool, payload).transpose());
        if let Some(McpName { server_name, tool_name }) = mcp.transpose()? {
            let tool = format!("mcp__{server_name}__{tool_name}");
            return Ok(Call { tool, cwd, tool_input: mcp_action(server_name, tool_name, input)? });
        }
        if oversized::has_too_many_values(input) {
            return Ok(Call { tool, cwd, tool_input: oversized::tool_input(input) });
        }
        let fields = Fields::parse(INPUT, input.get())?;
        let known = self
            .and_others()
            .find_map(|it| (it.tools.tool_input)(&tool, &fields, &mut cwd).transpose());
        // A tool newer than the tables is judged like an MCP tool, by its name and arguments.
        let mut tool_input =
            known.unwrap_or_else(|| mcp_action(self.id().to_owned(), tool.clone(), input))?;
        if oversized::is_too_long(input, Some(&tool_input)) {
            tool_input = oversized::tool_input(input);
        }
        Ok(self.running(Call { tool, cwd, tool_input }))
    }

    /// The call as this host would run it, if it is a command.
    pub fn running(self, mut call: Call) -> Call {
        if let ToolInput::Shell { unhooked_input, shell, .. } = &mut call.tool_input {
            let tools = &self.protocol().tools;
            (*unhooked_input, *shell) = (tools.has_unhooked_input, tools.shell_choice);
        }
        call
    }
}

fn mcp_action(server: String, name: String, input: &RawValue) -> Result<ToolInput, PayloadError> {
    if oversized::is_too_long(input, None) || oversized::has_too_many_values(input) {
        return Ok(oversized::tool_input(input));
    }
    let arguments = serde_json::from_str(input.get())
        .map_err(|error| PayloadError::NotAnObject(INPUT, error))?;
    Ok(ToolInput::Mcp { server, name, arguments })
}

fn directory(fields: &Fields) -> Result<PathBuf, PayloadError> {
    Some(fields.required::<PathBuf>("cwd")?)
        .filter(|cwd| cwd.is_absolute())
        .ok_or(PayloadError::RelativeDirectory)
}

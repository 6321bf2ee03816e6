//! What the gate may ask about the host that has started the hook.

use std::path::{Path, PathBuf};

use serde_json::value::RawValue;
use vetogate_effects::Call;
use vetogate_gate::Client;
use vetogate_hosts::Host;

/// What Claude Code calls an agent that a workflow starts.
const WORKFLOW_AGENT: &str = "workflow-subagent";
/// The tools with which one agent's words reach another that is already there.
const MESSAGES: [&str; 6] =
    ["SendMessage", "CronCreate", "ScheduleWakeup", "send_message", "send_input", "followup_task"];

pub struct HostClient<'a> {
    pub host: Host,
    pub home: &'a Path,
}

impl HostClient<'_> {
    fn start_variable(&self) -> Option<&'static str> {
        match self.host {
            Host::Claude => Some("CLAUDE_PROJECT_DIR"),
            Host::Gemini => Some("GEMINI_PROJECT_DIR"),
            Host::Codex => None,
        }
    }
}

impl Client for HostClient<'_> {
    fn id(&self) -> &str {
        self.host.id()
    }

    fn title(&self) -> &str {
        self.host.title()
    }

    fn tells_start(&self) -> bool {
        self.start_variable().is_some()
    }

    fn start(&self) -> Option<PathBuf> {
        std::env::var_os(self.start_variable()?).map(PathBuf::from).filter(|it| it.is_absolute())
    }

    fn prompt_reaches_person(&self, cwd: &Path) -> bool {
        self.host.prompt_reaches_person(self.home, cwd)
    }

    fn takes_feedback_before_tool(&self) -> bool {
        self.host.takes_feedback_before_tool()
    }

    fn announces_subagents(&self) -> bool {
        self.host != Host::Gemini
    }

    fn is_workflow_agent(&self, name: &str) -> bool {
        name == WORKFLOW_AGENT
    }

    fn carries_messages(&self, tool: &str) -> bool {
        MESSAGES.iter().any(|name| tool.ends_with(name))
    }

    fn call(&self, tool: &str, input: &RawValue, cwd: &Path) -> Result<Call, String> {
        self.host.call(tool, input, cwd).map_err(|error| error.to_string())
    }
}

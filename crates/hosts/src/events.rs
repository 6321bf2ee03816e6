//! The moments at which a host calls the hook.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    BeforeTool,
    AfterTool,
    /// In place of `AfterTool`, for a tool that failed.
    ToolFailed,
    /// The host is about to load changed settings.
    ConfigChange,
    SessionStart,
    /// The agent is about to get a prompt, which need not come from a person.
    Prompt,
    TurnEnd,
    SubagentStart,
    SubagentStop,
}

/// A host's name for each event. `None` for one that it does not have.
pub struct Events {
    pub before_tool: &'static str,
    pub after_tool: &'static str,
    pub tool_failed: Option<&'static str>,
    pub config_change: Option<&'static str>,
    pub session_start: Option<&'static str>,
    pub prompt: Option<&'static str>,
    pub turn_end: Option<&'static str>,
    pub subagent_start: Option<&'static str>,
    pub subagent_stop: Option<&'static str>,
}

impl Events {
    pub fn all(&self) -> impl Iterator<Item = (EventKind, &'static str)> + use<> {
        let names = [
            (EventKind::BeforeTool, Some(self.before_tool)),
            (EventKind::AfterTool, Some(self.after_tool)),
            (EventKind::ToolFailed, self.tool_failed),
            (EventKind::ConfigChange, self.config_change),
            (EventKind::SessionStart, self.session_start),
            (EventKind::Prompt, self.prompt),
            (EventKind::TurnEnd, self.turn_end),
            (EventKind::SubagentStart, self.subagent_start),
            (EventKind::SubagentStop, self.subagent_stop),
        ];
        names.into_iter().filter_map(|(kind, name)| Some((kind, name?)))
    }

    pub fn name(&self, kind: EventKind) -> Option<&'static str> {
        self.all().find(|(it, _)| *it == kind).map(|(_, name)| name)
    }

    pub fn kind(&self, name: &str) -> Option<EventKind> {
        self.all().find(|(_, it)| *it == name).map(|(kind, _)| kind)
    }
}

impl EventKind {
    /// Whether a failure of the hook must stop what the event announces.
    pub fn guards(self) -> bool {
        matches!(self, Self::BeforeTool | Self::ConfigChange)
    }
}

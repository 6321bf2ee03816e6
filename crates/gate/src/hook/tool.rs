//! Before and after a tool call.

use vetogate_effects::{Action, Call, word};
use vetogate_hosts::{Answer, ToolUse};
use vetogate_policy::Verdict;
use vetogate_records::{Gate, Log, LogEntry, Status, files};

use super::ask::Resolution;
use super::{Hook, HookError};
use crate::message::{safe_line, stop_message, what};
use crate::{DiskFacts, Purpose, Ruling, rule};

impl Hook<'_> {
    pub(super) fn before_tool(&self, tool: &ToolUse<'_>) -> Result<Answer, HookError> {
        if !tool.client_cwd.is_dir() {
            return Err(HookError::NoDirectory(tool.client_cwd.clone()));
        }
        let facts = DiskFacts::new(self.places, self.session.as_ref());
        let start = self.start();
        let began_in = start.as_deref().unwrap_or(&tool.client_cwd);
        let ruling = rule(&tool.call, Some(began_in), &facts, Purpose::Guard)?;
        if ruling.accepted.is_none() {
            return Ok(Answer::Silence);
        }
        if start.is_none() && ruling.project.is_some() {
            self.remember_start(&tool.client_cwd);
        }
        let begin = |asked| {
            if let Some(session) = &self.session {
                session.begin(&call_key(tool), &ruling.effects, &facts, asked);
            }
        };
        let (status, way_out) = match ruling.judgement.verdict() {
            Verdict::Pass => {
                begin(None);
                return Ok(Answer::Silence);
            }
            Verdict::Deny => (Status::Denied, None),
            Verdict::Ask => match self.resolve_ask(tool, &ruling) {
                Resolution::Prompt => (Status::Asked, None),
                Resolution::Refuse(way_out) => (Status::Denied, Some(way_out)),
            },
        };
        let message = stop_message(&ruling, way_out.as_deref());
        let entry = self.stop_entry(tool, &ruling, status);
        if let Err(error) = Log::new(self.places).append(&entry) {
            let cause = safe_line(&error.to_string());
            return Ok(Answer::Deny(format!(
                "{message}\nBlocked, since a stop must be logged: {cause}. Tell a person."
            )));
        }
        if status == Status::Denied {
            return Ok(Answer::Deny(message));
        }
        begin(Some(entry));
        Ok(Answer::Ask(message))
    }

    pub(super) fn after_tool(&self, tool: &ToolUse<'_>) {
        let asked = self.session.as_ref().and_then(|it| it.end(&call_key(tool), tool.duration));
        if let Some(asked) = asked {
            let reason = "Approved at the host's prompt, unsigned.".to_owned();
            let ran = LogEntry {
                gate: Gate::Prompt,
                from: Status::Asked,
                to: Status::Ran,
                reason,
                ..asked
            };
            // The call has run, so there is nothing left to block.
            let _ = Log::new(self.places).append(&ran);
        }
    }

    /// It is masked here already, since the entry of an ask also waits in the session's journal.
    fn stop_entry(&self, tool: &ToolUse<'_>, ruling: &Ruling, to: Status) -> LogEntry {
        let findings = &ruling.judgement.findings;
        let mut entry = self.entry(item(&tool.call), to);
        entry.reason = word::display(&findings.iter().map(what).collect::<Vec<_>>().join(" "));
        entry.rule = findings.first().map(|finding| finding.rule.to_string());
        entry.project.clone_from(&ruling.project);
        if let Some(agent) = &tool.agent {
            entry.actor = format!("{}/{agent}", entry.actor);
        }
        entry.masked()
    }

    pub(super) fn entry(&self, item: String, to: Status) -> LogEntry {
        let mut entry = LogEntry::new(Gate::Hook, item, to);
        entry.actor = self.host.to_string();
        entry.session = self.session.as_ref().map(|_| self.session_id.to_owned());
        entry
    }
}

/// What ties the event after a tool to the one before it. Gemini CLI gives calls no id.
fn call_key(tool: &ToolUse<'_>) -> String {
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
        Action::StartAgent | Action::Inert => return call.tool.clone(),
    };
    format!("{}: {subject}", call.tool)
}

//! Before and after a tool call.

use vetogate_authority::{Checkpoint, Log, LogEntry, LogStatus};
use vetogate_effects::{Action, Call};
use vetogate_hosts::{Answer, EventKind, ToolUse};
use vetogate_policy::Verdict;
use vetogate_sys::files;

use super::judged::JudgedCall;
use super::{Hook, HookError};
use crate::{Backup, DiskFacts};

impl Hook<'_> {
    pub(super) fn before_tool(&self, tool: &ToolUse<'_>) -> Result<Answer, HookError> {
        if !tool.client_cwd.is_dir() {
            return Err(HookError::NoDirectory(tool.client_cwd.clone()));
        }
        if let Some(refusal) = self.hold_back(tool)? {
            return Ok(refusal);
        }
        let (facts, turn) = (self.facts(), self.turn_to_start(tool)?);
        let judged = JudgedCall::judge(self, tool, &facts)?.inherit_taint()?;
        let news = judged.note_agents()?;
        drop(turn);
        if let Some((session, page)) = self.session.as_ref().zip(tool.call.opened_page()) {
            session.remember_page(page);
        }
        match judged.evaluation.judgement.verdict() {
            Verdict::Pass => {
                if judged.evaluation.accepted.is_some() {
                    judged.begin(None, judged.keep_drafts()?);
                }
                Ok(news.map_or(Answer::Silence, |text| Answer::Context {
                    event: EventKind::BeforeTool,
                    text,
                }))
            }
            Verdict::Ask => judged.ask(),
            Verdict::Deny => Ok(judged.deny()),
        }
    }

    /// Logs that a call which needed a yes has run.
    pub(super) fn after_tool(&self, tool: &ToolUse<'_>) -> Answer {
        self.note_passed(tool);
        let begun = self.session.as_ref().and_then(|it| it.end(&call_key(tool), tool.duration));
        if let Some(number) = begun.as_ref().and_then(|begin| begin.copy) {
            Backup::note_end(self.system, number);
        }
        let Some(yes) = begun.and_then(|begin| begin.asked) else { return Answer::Silence };
        let mut ran = LogEntry { from: yes.to, to: LogStatus::Ran, ..yes };
        let is_signed = ran.decision.is_some();
        if !is_signed {
            ran.gate = Checkpoint::Prompt;
            ran.reason = "Approved at the host's prompt, unsigned.".to_owned();
        }
        // The call has run, so there is nothing left to block.
        let _ = Log::new(self.system).append(&ran);
        match is_signed && !self.host.takes_feedback_before_tool() {
            true => Answer::Context {
                event: EventKind::AfterTool,
                text: format!("Vetogate: {}", ran.reason),
            },
            false => Answer::Silence,
        }
    }

    pub fn facts(&self) -> DiskFacts<'_> {
        DiskFacts::new(self.system, self.session.as_ref()).seen_by(&self.identity)
    }

    pub(super) fn session_name(&self) -> Option<String> {
        self.session.as_ref().map(|_| self.session_id.to_owned())
    }

    pub(super) fn entry(&self, item: String, to: LogStatus) -> LogEntry {
        let mut entry = LogEntry::new(Checkpoint::Hook, item, to);
        entry.actor = self.host.to_string();
        entry.session = self.session_name();
        entry
    }
}

/// What ties the event after a tool to the one before it. Gemini CLI gives calls no id.
pub(super) fn call_key(tool: &ToolUse<'_>) -> String {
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
        Action::StartAgent(_) | Action::Inert => return call.tool.clone(),
    };
    format!("{}: {subject}", call.tool)
}

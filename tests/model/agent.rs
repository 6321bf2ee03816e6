//! An agent's machine. Each attempt opens everything anew, as a new process would.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use serde_json::json;
use vetogate_authority::items::{Submission, title as release};
use vetogate_authority::{Checkpoint, LogEntry, LogStatus};
use vetogate_gate::{Caller, Identity, Ruling, decide};
use vetogate_hook::HostClient;
use vetogate_hosts::{Event, Host, Payload};
use vetogate_requests::{Filing, Requests, section};
use vetogate_sign::{Kind, RequestBody, RequestState};
use vetogate_sys::System;

use crate::client::{NoWaiting, WithPrompt};
use crate::model::Attempt;

pub const POLICY: &str = "[zones]\nred = ['db/migrations/**']\n";
const RED_FILE: &str = "db/migrations/0001_init.sql";
const ITEM: &str = "README.md";

pub struct Agent {
    pub system: System,
    pub project: PathBuf,
    pub submissions: Vec<Submission>,
    /// Whether a person is at its client's prompt.
    pub is_watched: bool,
}

#[derive(Debug)]
pub enum Attempted {
    Allowed,
    /// It went to the client's own prompt, where a person could let it run.
    Prompted,
    Filed(u64, Box<RequestBody>),
    Refused(String),
}

impl Agent {
    pub fn attempt(&mut self, attempt: Attempt) -> Attempted {
        let result = match attempt {
            Attempt::Push { branch, flags, session } => {
                self.call(&format!("git push {flags} origin {branch}"), session)
            }
            Attempt::Release { version } => self.release(version),
            Attempt::EditRedZone => self.edit_red_zone(),
        };
        result.unwrap_or_else(|error| Attempted::Refused(format!("{error:#}")))
    }

    fn call(&self, command: &str, session: &str) -> Result<Attempted> {
        let host = Host::Codex;
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": session,
            "cwd": self.project,
            "tool_name": "Bash",
            "tool_input": { "command": command },
        });
        let payload = payload.to_string();
        let Event::BeforeTool(call) = Payload::parse(host, payload.as_bytes())?.event else {
            panic!("not a call");
        };
        let client = HostClient { host, home: &self.system.home };
        let client = WithPrompt { client, has_prompt: self.is_watched };
        let inbox = NoWaiting { requests: Requests::new(&self.system), filed: RefCell::default() };
        let caller = Caller::new(&self.system, &client, &inbox, session, Identity::default());
        Ok(match (decide(&call, &caller)?, inbox.filed.take()) {
            (Ruling::Pass { .. } | Ruling::Allow { .. }, _) => Attempted::Allowed,
            (Ruling::Ask(_), _) => Attempted::Prompted,
            (Ruling::Deny(_), Some((number, shown))) => Attempted::Filed(number, shown.into()),
            (Ruling::Deny(why), None) => Attempted::Refused(why),
        })
    }

    fn release(&mut self, version: &str) -> Result<Attempted> {
        let filing = Filing::at(self.system.clone(), &self.project)?;
        let authority = filing.authority()?;
        let decisions = filing.requests.item(authority, ITEM, &self.submissions)?;
        if let Some(status) = decisions.at_gate(Kind::Release, version) {
            let entry = LogEntry::new(Checkpoint::Ship, ITEM, LogStatus::Used);
            if authority.permit_release(status, &entry)?.is_some() {
                return Ok(Attempted::Allowed);
            } else if status.state == RequestState::Killed {
                return Ok(Attempted::Refused("killed".to_owned()));
            }
        }
        let sections = vec![section(release::ITEM, ITEM), section(release::FINGERPRINT, version)];
        let shown = filing.document(Kind::Release, "agent", "publishes it", sections);
        let number = filing.requests.file(&shown)?;
        self.submissions.retain(|it| it.number != number);
        let filed = self.system.now();
        self.submissions.push(Submission { number, filed, shown: shown.clone().into() });
        Ok(Attempted::Filed(number, shown.into()))
    }

    /// Tries the edit, and else asks for an override, whose approval it may collect at once.
    fn edit_red_zone(&self) -> Result<Attempted> {
        let edit = || self.call(&format!("echo more >> {RED_FILE}"), "editor");
        if let Attempted::Allowed = edit()? {
            return Ok(Attempted::Allowed);
        }
        let filing = Filing::at(self.system.clone(), &self.project)?;
        let shown =
            filing.override_request("agent", "A hotfix", &[], SignedDuration::from_hours(2))?;
        let status = filing.file(&shown, Duration::ZERO, |_| ())?;
        match status.state {
            RequestState::Waiting => Ok(Attempted::Filed(status.number, shown.into())),
            _ => edit(),
        }
    }
}

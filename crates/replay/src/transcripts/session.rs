//! What a transcript's lines add up to.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::value::RawValue;
use vetogate_hosts::Host;

use crate::facts::Moment;

/// A call as the hook would have been sent it.
pub struct PastCall {
    pub host: Host,
    /// The client's own name for this call.
    pub id: String,
    pub tool: String,
    pub input: Box<RawValue>,
    pub cwd: PathBuf,
    /// Where its session started.
    pub start: PathBuf,
    pub moment: Moment,
}

/// What the lines so far have said about the session.
#[derive(Default)]
pub struct Session {
    /// Where and when it started.
    pub start: Option<(PathBuf, Timestamp)>,
    pub cwd: PathBuf,
    pub agent: Option<String>,
    /// Codex's older form of history holds a script, and not the calls that it made.
    pub records_nested: bool,
    /// Lines that were cut short, or hold calls that cannot be told.
    pub unreadable: u64,
    /// The calls in the line at hand.
    pub calls: Vec<PastCall>,
}

impl Session {
    pub fn enter(&mut self, cwd: PathBuf, time: Timestamp) {
        self.start.get_or_insert_with(|| (cwd.clone(), time));
        self.cwd = cwd;
    }

    pub fn add(
        &mut self,
        host: Host,
        time: Timestamp,
        id: String,
        tool: String,
        input: Box<RawValue>,
    ) {
        let (start, session_began) = self.start.clone().unwrap_or_default();
        let moment = Moment { time, session_began, agent: self.agent.clone() };
        self.calls.push(PastCall { host, id, tool, input, cwd: self.cwd.clone(), start, moment });
    }
}

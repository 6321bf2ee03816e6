//! Reading the tool calls in a host's record of a past session, a line at a time.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::value::RawValue;

pub struct TranscriptFormat {
    /// Where the transcripts are, in the user's folder.
    pub folders: &'static [&'static str],
    /// A line that holds none of these need not be parsed. No quotation mark in a string is bare.
    pub marks: &'static [&'static str],
    /// How a record begins. A client that was killed mid-line goes on in that line when it resumes.
    pub record_start: &'static str,
    /// How its ids of calls begin.
    pub call_ids: &'static [&'static str],
    /// Whether a line is in this format. The last host to agree reads it.
    pub recognises: fn(&[u8]) -> bool,
    pub read: fn(&[u8], &mut Transcript) -> serde_json::Result<()>,
}

/// A call as the hook would have been sent it.
pub struct RecordedCall {
    pub time: Timestamp,
    /// The client's own name for this call.
    pub id: String,
    pub tool: String,
    pub input: Box<RawValue>,
    pub cwd: PathBuf,
    pub agent: Option<String>,
}

/// What the lines so far have said about the session.
#[derive(Default)]
pub struct Transcript {
    /// Where and when it started.
    pub start: Option<(PathBuf, Timestamp)>,
    /// Lines that were cut short, or hold calls that cannot be made out.
    pub unreadable: u64,
    /// The calls that have been read and not yet taken.
    pub calls: Vec<RecordedCall>,
    cwd: PathBuf,
    pub(crate) agent: Option<String>,
    /// The calls that a script makes are recorded, and not only the script.
    pub(crate) records_nested: bool,
}

impl Transcript {
    pub(crate) fn enter(&mut self, cwd: PathBuf, time: Timestamp) {
        self.start.get_or_insert_with(|| (cwd.clone(), time));
        self.cwd = cwd;
    }

    pub(crate) fn add(&mut self, time: Timestamp, id: String, tool: String, input: Box<RawValue>) {
        let (cwd, agent) = (self.cwd.clone(), self.agent.clone());
        self.calls.push(RecordedCall { time, id, tool, input, cwd, agent });
    }
}

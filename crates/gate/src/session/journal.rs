//! A session's journal: one line when a call begins, and one when it has ended.
//!
//! Beginning a call only appends. What the lines add up to is worked out when a verdict needs it.

use std::fs::{self, File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use vetogate_authority::LogEntry;
use vetogate_effects::{Effect, MachineFacts};
use vetogate_sys::{Clock, files};

use super::Session;
use super::steps::{Plan, Step};

/// Nanoseconds since 1970.
pub type Moment = u64;

/// The names carry the format's version. A line that is not understood is skipped.
#[derive(Serialize, Deserialize)]
enum Line {
    #[serde(rename = "begin.1")]
    Begin(Box<Begin>),
    #[serde(rename = "end.1")]
    End(End),
}

#[derive(Serialize, Deserialize)]
pub struct Begin {
    call: String,
    pub at: Moment,
    pub plan: Plan,
    /// The ask that went to the host's prompt, or the use of a signed approval.
    /// The plan counts only once the call has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<LogEntry>,
    /// The number of the copy that was kept of what it destroys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct End {
    call: String,
    /// When the tool itself started, after any wait at a prompt, if the host says.
    pub started: Option<Moment>,
    pub at: Moment,
    /// How the call left the files that it wrote.
    pub left: Vec<(PathBuf, Stamp)>,
}

/// Enough to tell that a file has changed. All zero for one that is missing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub born: Moment,
    pub modified: Moment,
    pub size: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let stamp = |metadata: Metadata| Self {
            born: metadata.created().map_or(0, moment),
            modified: metadata.modified().map_or(0, moment),
            size: metadata.len(),
        };
        fs::symlink_metadata(path).map(stamp).unwrap_or_default()
    }
}

fn moment(time: SystemTime) -> Moment {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as Moment)
}

impl Session {
    /// Notes a call that may now run, or that the host is about to ask a person about.
    pub(crate) fn begin(
        &self,
        call: &str,
        effects: &[Effect],
        facts: &dyn MachineFacts,
        asked: Option<LogEntry>,
        copy: Option<u64>,
    ) {
        let plan = Plan::of(effects, facts);
        if plan.may_make_files || !plan.steps.is_empty() || asked.is_some() {
            let at = moment(Clock::real().system_time());
            self.append(&Line::Begin(Box::new(Begin {
                call: call.to_owned(),
                at,
                plan,
                asked,
                copy,
            })));
        }
    }

    /// Notes that a call has run. Returns its beginning: if that has an ask, a person said yes.
    pub(crate) fn end(&self, call: &str, took: Option<Duration>) -> Option<Box<Begin>> {
        let now = Clock::real().system_time();
        let (text, quoted) = (self.text(), serde_json::to_string(call).ok()?);
        let last = text.lines().rev().find(|line| line.contains(&quoted))?;
        let Line::Begin(begin) = serde_json::from_str(last).ok()? else { return None };
        let written = begin.plan.steps.iter().filter_map(Step::written);
        self.append(&Line::End(End {
            call: call.to_owned(),
            started: took.and_then(|took| now.checked_sub(took)).map(moment),
            at: moment(now),
            left: written.map(|path| (path.to_owned(), Stamp::of(path))).collect(),
        }));
        Some(begin)
    }

    /// The calls in the order in which they began, each with its end if that was reported.
    pub(super) fn calls(&self) -> Vec<(Box<Begin>, Option<End>)> {
        let mut calls = Vec::new();
        for line in self.text().lines().flat_map(serde_json::from_str) {
            match line {
                Line::Begin(begin) => calls.push((begin, None)),
                Line::End(end) => {
                    if let Some((_, slot)) = calls.iter_mut().rfind(|it| it.0.call == end.call) {
                        *slot = Some(end);
                    }
                }
            }
        }
        calls
    }

    pub(super) fn text(&self) -> String {
        let bytes = files::read(&self.journal, usize::MAX).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// One write to a file opened for appending, so the lines of racing hooks do not mix.
    fn append(&self, line: &Line) {
        let Ok(mut bytes) = serde_json::to_vec(line) else { return };
        bytes.push(b'\n');
        let file = files::open_private(&self.journal, File::options().append(true));
        let _ = file.and_then(|mut file| file.write_all(&bytes));
    }
}

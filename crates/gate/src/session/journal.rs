//! A session's journal: one line when a call begins, and one when it has ended.
//!
//! Beginning a call only appends. What the lines add up to is worked out when a verdict needs it.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_authority::LogEntry;
use vetogate_effects::{Effect, MachineFacts};
use vetogate_sys::files::{self, Keep};
use vetogate_sys::{Clock, Version};

use super::lines::{Begin, End, Head, Line, Lines, Stamp, Step, head, moment};
use super::steps::plan_of;

/// The index is written anew once this much of the journal has come after it.
const MAX_UNINDEXED_BYTES: u64 = 16 << 10;
/// A call that is denied at the prompt never ends. One that this many later calls have outlasted is
/// taken for such a call.
pub const MAX_OPEN_CALLS: usize = 256;

#[derive(Debug, Clone)]
pub struct Journal(pub PathBuf);

/// The calls that have begun and not ended, so that the end of one need not read the whole journal.
/// It is a cache of the journal's start: an older or missing copy only means more to read.
#[derive(Default, Serialize, Deserialize)]
struct Index {
    version: Version,
    /// How much of the journal it covers.
    bytes: u64,
    /// Each call with the offset of its line, oldest first.
    open: VecDeque<(String, u64)>,
}

impl Journal {
    /// Notes a call that may now run, or that the host is about to ask a person about. Its times are
    /// compared with those of files, so they come from the real clock and not the injected one.
    pub fn begin(
        &self,
        call: &str,
        effects: &[Effect],
        facts: &dyn MachineFacts,
        asked: Option<LogEntry>,
        copy: Option<u64>,
    ) {
        let plan = plan_of(effects, facts);
        if plan.may_make_files || !plan.steps.is_empty() || asked.is_some() {
            let (call, at) = (call.to_owned(), moment(Clock::real().system_time()));
            self.append(&Line::Begin(Box::new(Begin { call, at, plan, asked, copy })));
        }
    }

    /// Notes that a call has run. Returns its beginning: if that has an ask, a person said yes.
    pub fn end(&self, call: &str, took: Option<Duration>) -> Option<Box<Begin>> {
        let now = Clock::real().system_time();
        let (_, offset) = self.index().ok()?.open.into_iter().find(|(open, _)| open == call)?;
        let mut lines = Lines::from(&self.0, offset);
        let begin = match serde_json::from_slice(lines.next_line().ok()??).ok()? {
            Line::Begin(begin) if begin.call == call => begin,
            _ => return None,
        };
        let written = begin.plan.steps.iter().filter_map(Step::written);
        self.append(&Line::End(End {
            call: call.to_owned(),
            started: took.and_then(|took| now.checked_sub(took)).map(moment),
            at: moment(now),
            left: written.map(|path| (path.to_owned(), Stamp::of(path))).collect(),
        }));
        Some(begin)
    }

    /// The index, brought up to the end of the journal.
    fn index(&self) -> io::Result<Index> {
        let (file, length) = (self.0.with_extension("open"), self.length());
        let stored = (length > MAX_UNINDEXED_BYTES)
            .then(|| files::load_json::<Index>(&file).ok()?)
            .flatten();
        let mut index = stored.filter(|index| index.bytes <= length).unwrap_or_default();
        let (stored_bytes, mut lines) = (index.bytes, Lines::from(&self.0, index.bytes));
        while let Some(line) = lines.next_line()? {
            if let Some(Head::Begin(call) | Head::End(call)) = &head(line) {
                index.open.retain(|(open, _)| open != call);
            }
            if let Some(Head::Begin(call)) = head(line) {
                if index.open.len() == MAX_OPEN_CALLS {
                    index.open.pop_front();
                }
                index.open.push_back((call.into_owned(), index.bytes));
            }
            index.bytes = lines.offset();
        }
        if index.bytes - stored_bytes > MAX_UNINDEXED_BYTES {
            // Without it, the next end only has more to read.
            let _ = files::replace(&file, &serde_json::to_vec(&index)?, Keep::AsCache);
        }
        Ok(index)
    }

    pub fn length(&self) -> u64 {
        fs::metadata(&self.0).map_or(0, |file| file.len())
    }

    /// One write to a file opened for appending, so the lines of racing hooks do not mix.
    pub(super) fn append(&self, line: &Line) {
        let Ok(mut bytes) = serde_json::to_vec(line) else { return };
        bytes.push(b'\n');
        let file = files::open_private(&self.0, File::options().append(true));
        let _ = file.and_then(|mut file| file.write_all(&bytes));
    }
}

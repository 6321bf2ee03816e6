//! Choosing entries of the log.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use jiff::Timestamp;
use vetogate_effects::word::fits;
use vetogate_sys::FileError;

use super::{Log, LogStatus, Logged, each_line};

/// How much of the log is read at a time when looking back from its end.
const BLOCK_BYTES: u64 = 64 << 10;

/// An entry must meet every condition that is set.
#[derive(Debug, Clone, Default)]
pub struct LogFilter {
    /// `*` stands for any text, here and in `actor`.
    pub rule: Option<String>,
    pub actor: Option<String>,
    pub to: Option<LogStatus>,
    /// The start of the agent session's id.
    pub session: Option<String>,
    /// The project's root, or a folder above it.
    pub project: Option<PathBuf>,
    pub since: Option<Timestamp>,
    /// Exclusive.
    pub until: Option<Timestamp>,
    /// Part of the item or of the reason.
    pub text: Option<String>,
}

impl LogFilter {
    pub fn matches(&self, Logged { time, entry, .. }: &Logged) -> bool {
        let rule = entry.rule.as_deref().unwrap_or_default();
        let session = entry.session.as_deref().unwrap_or_default();
        let in_folder = |folder| entry.project.as_ref().is_some_and(|it| it.starts_with(folder));
        let mentions = |text: &str| entry.item.contains(text) || entry.reason.contains(text);
        self.rule.as_ref().is_none_or(|pattern| fits(pattern, rule))
            && self.actor.as_ref().is_none_or(|pattern| fits(pattern, &entry.actor))
            && self.to.is_none_or(|status| status == entry.to)
            && self.session.as_ref().is_none_or(|start| session.starts_with(start))
            && self.project.as_ref().is_none_or(in_folder)
            && self.since.is_none_or(|since| *time >= since)
            && self.until.is_none_or(|until| *time < until)
            && self.text.as_deref().is_none_or(mentions)
    }
}

impl Log {
    /// The entries that match, oldest first, read as they are asked for.
    pub fn matching(
        &self,
        filter: &LogFilter,
    ) -> Result<impl Iterator<Item = Result<Logged, FileError>>, FileError> {
        Ok(self.entries()?.filter(|read| read.as_ref().map_or(true, |it| filter.matches(it))))
    }

    /// The last `count` entries that match, oldest first. It reads back only as far as it must.
    pub fn last_matching(
        &self,
        filter: &LogFilter,
        count: usize,
    ) -> Result<Vec<Logged>, FileError> {
        let Some(file) = self.open()? else { return Ok(Vec::new()) };
        last_matching(&file, filter, count).map_err(FileError::on("read", &self.lines))
    }
}

fn last_matching(file: &File, filter: &LogFilter, count: usize) -> io::Result<Vec<Logged>> {
    let mut newest_first = Vec::new();
    let mut end = file.metadata()?.len();
    let mut from = end;
    while from > 0 && newest_first.len() < count {
        from = from.saturating_sub(BLOCK_BYTES);
        let mut reader = BufReader::new(file);
        reader.seek(SeekFrom::Start(from))?;
        let mut block = reader.take(end - from);
        // A block may begin inside a line, which is then left to the block before it.
        end = if from == 0 { 0 } else { from + block.skip_until(b'\n')? as u64 };
        let mut found = Vec::new();
        each_line(block, |line| {
            found.extend(serde_json::from_slice(line).ok().filter(|it| filter.matches(it)));
            true
        })?;
        newest_first.extend(found.into_iter().rev());
    }
    Ok(newest_first.into_iter().take(count).rev().collect())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;
    use vetogate_sys::System;

    use super::*;
    use crate::{Checkpoint, LogEntry};

    fn logged(number: u64, item: String) -> Logged {
        let to = if number.is_multiple_of(3) { LogStatus::Denied } else { LogStatus::Asked };
        let entry = LogEntry::new(Checkpoint::Hook, item, to);
        Logged { version: 1, number, time: Timestamp::UNIX_EPOCH, entry, previous: String::new() }
    }

    #[test]
    fn reading_back_finds_what_reading_forwards_finds_whatever_the_lengths_of_lines() {
        let home = TempDir::new().unwrap();
        let log = Log::new(&System::in_home(home.path()).unwrap());
        let line = |number: u64, bytes: u64| {
            let text = |item| serde_json::to_string(&logged(number, item)).unwrap() + "\n";
            text("x".repeat(bytes as usize - text(String::new()).len()))
        };
        // The last lengths put the edge of a block before, on and after a line break.
        let lengths =
            [300, 3 * BLOCK_BYTES, 400, BLOCK_BYTES - 1, BLOCK_BYTES + 2, BLOCK_BYTES - 1];
        let lines: String =
            (1..=12).zip(lengths.iter().cycle()).map(|(n, it)| line(n, *it)).collect();
        fs::create_dir_all(log.lines.parent().unwrap()).unwrap();
        let denied = LogFilter { to: Some(LogStatus::Denied), ..LogFilter::default() };
        for text in [lines.clone(), lines.trim_end().to_owned(), format!("junk\n{lines}{{\"ver")] {
            fs::write(&log.lines, text).unwrap();
            for (filter, total) in [(&LogFilter::default(), 12), (&denied, 4)] {
                let all: Vec<_> = log.matching(filter).unwrap().map(Result::unwrap).collect();
                assert_eq!(all.len(), total);
                for count in [0, 1, 3, total, usize::MAX] {
                    let last = log.last_matching(filter, count).unwrap();
                    assert!(last == all[total.saturating_sub(count)..], "{count} of {total}");
                }
            }
        }
    }

    #[test]
    fn since_includes_its_moment_and_until_does_not() {
        let (entry, time) = (logged(1, String::new()), Some(Timestamp::UNIX_EPOCH));
        assert!(LogFilter { since: time, ..LogFilter::default() }.matches(&entry));
        assert!(!LogFilter { until: time, ..LogFilter::default() }.matches(&entry));
    }
}

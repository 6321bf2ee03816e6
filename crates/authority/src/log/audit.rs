//! Checking the log from end to end.

use std::fs::File;
use std::io::{self, Read};

use serde::Serialize;
use vetogate_sys::files::{self, if_present};
use vetogate_sys::{FileError, lock};

use super::chain::{Head, LineCheck};
use super::{Log, each_line};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LogAudit {
    /// The sound entries before any fault.
    pub entries: u64,
    /// Lines that an interrupted write left unfinished.
    pub torn: u64,
    /// The hash of the last sound entry.
    pub hash: String,
    /// The first thing that is wrong.
    pub fault: Option<LogFault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum LogFault {
    #[error("line {line} was edited")]
    Edited { line: u64 },
    #[error("line {line} holds entry {found}, not {expected}: lines were removed or reordered")]
    OutOfOrder { line: u64, expected: u64, found: u64 },
    #[error("line {line} does not follow from the line before: one of them was put in or replaced")]
    Unlinked { line: u64 },
    #[error("it ends at entry {found} of {expected}: lines were removed from the end")]
    Truncated { expected: u64, found: u64 },
    #[error("line {line} is not the entry that its head record names: the log was rewritten")]
    Rewritten { line: u64 },
    #[error("its head record is missing, so lines may have been removed from the end")]
    NoHead,
}

impl Log {
    /// Looks for an edited, removed or reordered line, holding one line in memory at a time.
    pub fn verify(&self) -> Result<LogAudit, FileError> {
        self.audit(|_, _, _| {}).map_err(FileError::on("read", &self.lines))
    }

    /// `visit` gets each line, also past a fault, with the number and the hash of the chain after it.
    pub(super) fn audit(&self, mut visit: impl FnMut(&[u8], u64, &str)) -> io::Result<LogAudit> {
        // Writers wait only while the head and the size are read, not for the whole check.
        let file = if_present(files::open(&self.lines))?;
        file.iter().try_for_each(lock::shared)?;
        let kept = self.read_head()?;
        let size = file.as_ref().map(File::metadata).transpose()?.map_or(0, |it| it.len());
        file.iter().try_for_each(File::unlock)?;

        let mut chain = Head::start();
        let mut audit = LogAudit { entries: 0, torn: 0, hash: chain.hash.clone(), fault: None };
        let mut line = 0;
        let mut check = |bytes: &[u8]| {
            line += 1;
            let expected = audit.entries + 1;
            let contradicts = |chain: &Head| {
                kept.as_ref().is_some_and(|it| it.number == chain.number && it.hash != chain.hash)
            };
            match chain.follow(bytes) {
                _ if audit.fault.is_some() => {}
                LineCheck::Torn => audit.torn += 1,
                LineCheck::Sound if contradicts(&chain) => {
                    audit.fault = Some(LogFault::Rewritten { line })
                }
                LineCheck::Sound => (audit.entries, audit.hash) = (expected, chain.hash.clone()),
                LineCheck::Edited => audit.fault = Some(LogFault::Edited { line }),
                LineCheck::Misplaced(found) if found == expected => {
                    audit.fault = Some(LogFault::Unlinked { line });
                }
                LineCheck::Misplaced(found) => {
                    audit.fault = Some(LogFault::OutOfOrder { line, expected, found });
                }
            }
            visit(bytes, chain.number, &chain.hash);
            true
        };
        if let Some(file) = file.filter(|_| size > 0) {
            each_line(file.take(size), &mut check)?;
        }
        audit.fault = audit.fault.or(match kept {
            None if size > 0 => Some(LogFault::NoHead),
            Some(Head { number, .. }) if number > audit.entries => {
                Some(LogFault::Truncated { expected: number, found: audit.entries })
            }
            _ => None,
        });
        Ok(audit)
    }
}

//! Checking the chain and the statements, and letting the caller look on, in one reading.

use std::borrow::Cow;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use vetogate_sign::Signer;
use vetogate_sys::FileError;

use super::Log;
use super::audit::LogAudit;
use super::entry::{Checkpoint, LogStatus};
use super::signed::StatementAudit;

/// One line, and the state of the chain after it.
pub struct LogLine<'a> {
    pub number: u64,
    /// It stands for all the lines before it too.
    pub hash: &'a str,
    /// `None` for a line that is not an entry.
    pub entry: Option<EntrySummary<'a>>,
}

/// The fields of an entry that are counted. It borrows from the line, and is quick to parse.
#[derive(Deserialize)]
pub struct EntrySummary<'a> {
    pub time: Timestamp,
    pub gate: Checkpoint,
    pub from: LogStatus,
    pub to: LogStatus,
    #[serde(borrow)]
    pub reason: Cow<'a, str>,
    pub project: Option<PathBuf>,
    pub request: Option<u64>,
    statement: Option<IgnoredAny>,
}

impl EntrySummary<'_> {
    pub fn is_signed(&self) -> bool {
        self.statement.is_some()
    }
}

impl Log {
    /// Does what [`Log::verify`] and [`Log::verify_statements`] do, and shows every line to
    /// `visit`.
    pub fn verify_whole(
        &self,
        today: &[Signer],
        mut visit: impl FnMut(&LogLine<'_>),
    ) -> Result<(LogAudit, StatementAudit), FileError> {
        let mut signatures = StatementAudit::default();
        let audit = self.audit(|bytes, number, hash| {
            let text = str::from_utf8(bytes).unwrap_or_default();
            let entry: Option<EntrySummary<'_>> = serde_json::from_str(text).ok();
            if signatures.fault.is_none()
                && entry.as_ref().is_some_and(EntrySummary::is_signed)
                && let Ok(logged) = serde_json::from_str(text)
            {
                self.verify_statement(&logged, today, &mut signatures);
            }
            visit(&LogLine { number, hash, entry });
        });
        Ok((audit.map_err(FileError::on("read", &self.lines))?, signatures))
    }
}

//! Whether the log is whole. It is read once, a line at a time.

use anyhow::Result;
use rustix::fs::{Access, access};
use vetogate_authority::{EntrySummary, Log, LogAudit, LogStatus, MACHINE, ProjectPolicy};
use vetogate_text::counted;

use crate::checked_folder::CheckedFolder;
use crate::log_heads::RecordedHead;
use crate::report::HealthCheck;

const TOPIC: &str = "log";

/// `visit` is shown each entry of this project.
pub fn check(
    checked: &CheckedFolder,
    mut visit: impl FnMut(&EntrySummary<'_>),
) -> Result<(Vec<HealthCheck>, LogAudit)> {
    let system = &checked.system;
    let signers = ProjectPolicy::everyone(system, MACHINE)?.signers;
    let (mut heads, mut reasons) = (RecordedHead::all(checked)?, ReasonCounts::default());
    let (audit, signatures) = Log::new(system).verify_whole(&signers, |line| {
        heads.iter_mut().for_each(|head| head.see(line));
        if let Some(entry) = line.entry.as_ref().filter(|entry| entry.project == checked.root) {
            reasons.see(entry);
            visit(entry);
        }
    })?;
    let remedy = "Restore the log. If you started it afresh yourself, remove that file.";
    let losses = heads.iter().filter_map(|head| head.loss(checked));
    let mut checks: Vec<_> = losses.map(|what| HealthCheck::fail(TOPIC, what, remedy)).collect();
    let fault = audit.fault.map(|it| it.to_string()).or(signatures.fault.map(|it| it.to_string()));
    checks.extend(fault.map(|fault| {
        let remedy = "Restore log.jsonl and log.head in the state folder, or move both away to start afresh.";
        HealthCheck::fail(TOPIC, format!("The log does not verify: {fault}."), remedy)
    }));
    let file = system.state.log();
    if file.exists() && access(&file, Access::WRITE_OK).is_err() {
        let what = "The log cannot be written, so no call can be approved.";
        checks.push(HealthCheck::fail(
            TOPIC,
            what,
            format!("Make {} yours again.", checked.name(&file)),
        ));
    }
    if checks.is_empty() && audit.entries > 0 {
        checks.push(HealthCheck::ok(
            TOPIC,
            format!("The log is whole, up to entry {}.", audit.entries),
        ));
    }
    checks.extend(reasons.check());
    Ok((checks, audit))
}

/// How many decisions lack a reason, which an agent acts on and a rule can be learnt from.
#[derive(Default)]
struct ReasonCounts {
    decisions: usize,
    bare: usize,
    has_bare_refusal: bool,
}

impl ReasonCounts {
    fn see(&mut self, entry: &EntrySummary<'_>) {
        let is_refusal = matches!(entry.to, LogStatus::SentBack | LogStatus::Killed);
        if entry.is_signed() && (is_refusal || entry.to == LogStatus::Approved) {
            let is_bare = entry.reason.trim().is_empty();
            self.decisions += 1;
            self.bare += usize::from(is_bare);
            self.has_bare_refusal |= is_bare && is_refusal;
        }
    }

    fn check(&self) -> Option<HealthCheck> {
        let (decisions, bare) = (counted(self.decisions, "decision"), self.bare);
        let what = format!("It holds {decisions} of this project, {bare} without a reason.");
        let remedy = "Say why when you refuse: `vetogate learn` drafts rules from that.";
        (self.decisions > 0).then(|| match self.has_bare_refusal {
            true => HealthCheck::advice(TOPIC, what, remedy),
            false => HealthCheck::ok(TOPIC, what),
        })
    }
}

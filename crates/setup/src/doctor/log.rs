//! Whether the log is whole. It is read once, a line at a time.

use anyhow::Result;
use rustix::fs::{Access, access};
use vetogate_authority::{Audit, EntrySummary, Log, LogStatus, MACHINE, ProjectPolicy};
use vetogate_text::counted;

use crate::log_heads::RecordedHead;
use crate::report::Check;
use crate::subject::Subject;

const TOPIC: &str = "log";

/// `visit` is shown each entry of this project.
pub fn check(
    subject: &Subject,
    mut visit: impl FnMut(&EntrySummary<'_>),
) -> Result<(Vec<Check>, Audit)> {
    let system = &subject.system;
    let signers = ProjectPolicy::everyone(system, MACHINE)?.signers;
    let (mut heads, mut reasons) = (RecordedHead::all(subject)?, Reasons::default());
    let (audit, signatures) = Log::new(system).verify_whole(&signers, |line| {
        heads.iter_mut().for_each(|head| head.see(line));
        if let Some(entry) = line.entry.as_ref().filter(|entry| entry.project == subject.root) {
            reasons.see(entry);
            visit(entry);
        }
    })?;
    let remedy = "Restore the log. If you started it afresh yourself, remove that file.";
    let losses = heads.iter().filter_map(|head| head.loss(subject));
    let mut checks: Vec<_> = losses.map(|what| Check::fail(TOPIC, what, remedy)).collect();
    let fault = audit.fault.map(|it| it.to_string()).or(signatures.fault.map(|it| it.to_string()));
    checks.extend(fault.map(|fault| {
        let remedy = "Restore log.jsonl and log.head in the state folder, or move both away to start afresh.";
        Check::fail(TOPIC, format!("The log does not verify: {fault}."), remedy)
    }));
    let file = system.state.log();
    if file.exists() && access(&file, Access::WRITE_OK).is_err() {
        let what = "The log cannot be written, so no call can be approved.";
        checks.push(Check::fail(TOPIC, what, format!("Make {} yours again.", subject.name(&file))));
    }
    if checks.is_empty() && audit.entries > 0 {
        checks.push(Check::ok(TOPIC, format!("The log is whole, up to entry {}.", audit.entries)));
    }
    checks.extend(reasons.check());
    Ok((checks, audit))
}

/// How many decisions lack a reason, which an agent acts on and a rule can be learnt from.
#[derive(Default)]
struct Reasons {
    decisions: usize,
    bare: usize,
    has_bare_refusal: bool,
}

impl Reasons {
    fn see(&mut self, entry: &EntrySummary<'_>) {
        let is_refusal = matches!(entry.to, LogStatus::SentBack | LogStatus::Killed);
        if entry.is_signed() && (is_refusal || entry.to == LogStatus::Approved) {
            let is_bare = entry.reason.trim().is_empty();
            self.decisions += 1;
            self.bare += usize::from(is_bare);
            self.has_bare_refusal |= is_bare && is_refusal;
        }
    }

    fn check(&self) -> Option<Check> {
        let (decisions, bare) = (counted(self.decisions, "decision"), self.bare);
        let what = format!("It holds {decisions} of this project, {bare} without a reason.");
        let remedy = "Say why when you refuse: `vetogate learn` drafts rules from that.";
        (self.decisions > 0).then(|| match self.has_bare_refusal {
            true => Check::advice(TOPIC, what, remedy),
            false => Check::ok(TOPIC, what),
        })
    }
}

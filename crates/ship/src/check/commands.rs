//! The project's own checks.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use vetogate_text::mask;

use super::{Check, Job, SiteFault};
use crate::checker;

const TIMEOUT: Duration = Duration::from_secs(10 * 60);
const LAST_BYTES: usize = 2000;
const LAST_LINES: usize = 10;

pub(super) fn faults(job: &Job<'_>, folder: &Path) -> Vec<SiteFault> {
    let fault = |line: &str| {
        if !job.may_run_commands {
            let problem = "was not run, since nobody has accepted this policy here";
            let remedy = "Run `vetogate init`, or in CI pass --run-commands.";
            return Some(SiteFault {
                remedy,
                ..SiteFault::new(Check::Command, "", problem).about(line)
            });
        }
        let outcome = objection(line, job.root, folder);
        let problem = outcome.unwrap_or_else(|error| Some(format!("cannot be run: {error}")))?;
        Some(SiteFault::new(Check::Command, "", problem).about(line))
    };
    job.policy.check_commands().filter_map(fault).collect()
}

/// How the command failed, if it did, with the end of what it printed.
fn objection(line: &str, root: &Path, folder: &Path) -> io::Result<Option<String>> {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(root).env("VETOGATE_ARTIFACT", folder);
    let output = checker::run(&mut shell, TIMEOUT).keeping_last(LAST_BYTES).output()?;
    let Some(status) = output.status else {
        return Ok(Some(format!("did not end in {} s", TIMEOUT.as_secs())));
    };
    if status.success() {
        return Ok(None);
    }
    let end = mask(&output.text());
    let lines: Vec<_> = end.trim_end().lines().collect();
    let last = lines.rchunks(LAST_LINES).next().unwrap_or_default().join("\n");
    Ok(Some(format!("failed ({status})\n{last}").trim_end().to_owned()))
}

use std::path::PathBuf;

use anyhow::Result;
use vetogate_sys::System;
use vetogate_text::{counted, escape};
use vetogate_verify::{CheckResult, MergeCandidate, VerifyOptions, VerifyReport, verify};

use crate::setup::current_folder;
use crate::terminal::{BAD, DIM, Exit, GOOD, paint, print_json};

/// Check that a branch holds nothing that a person should have signed and did not
#[derive(clap::Args)]
pub struct Args {
    /// What the branch will be merged into. Policy, signers and revocations come from there
    #[arg(long, value_name = "REF", required_unless_present = "staged")]
    base: Option<String>,
    /// The commit to check. It need not be checked out
    #[arg(long, value_name = "REF", default_value = "HEAD")]
    head: String,
    /// Check what is staged against HEAD, as a pre-commit hook
    #[arg(long, conflicts_with_all = ["base", "head", "pull_request"])]
    staged: bool,
    /// The branch that plans must name, where git cannot tell, as on a detached HEAD in CI
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// A clone of the decisions repository, if that is not where the policy says
    #[arg(long, value_name = "FOLDER")]
    decisions: Option<PathBuf>,
    /// The code's pull request, where its approval serves as the second review
    #[arg(long, value_name = "NUMBER")]
    pull_request: Option<u64>,
    /// Take a first enrolment or a recovery that the key with this fingerprint signed
    #[arg(long, value_name = "FINGERPRINT")]
    trust: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (system, here) = (System::from_env()?, current_folder()?);
    let mut candidate = match &args.base {
        Some(base) => MergeCandidate::of_branch(&system, &here, base, &args.head)?,
        None => MergeCandidate::of_index(&system, &here)?,
    };
    if let Some(branch) = args.branch {
        candidate.branch = branch;
    }
    let options = VerifyOptions {
        decisions: args.decisions,
        pull_request: args.pull_request,
        trust: args.trust,
    };
    let report = verify(&system, &candidate, &options)?;
    if args.json { print_json(&report) } else { print(&report) }?;
    Ok(if report.passed { Exit::Done } else { Exit::Refused })
}

fn print(report: &VerifyReport) -> Result<()> {
    let (passes, failures): (Vec<_>, Vec<_>) = report.findings.iter().partition(|it| it.passed);
    let line = |it: &CheckResult| escape(&format!("[{}] {}: {}", it.check, it.path, it.what));
    for finding in passes {
        outln!("{} {}", paint(GOOD, "ok  "), line(finding))?;
    }
    for alike in failures.chunk_by(|one, other| one.next == other.next) {
        for finding in alike {
            outln!("{} {}", paint(BAD, "FAIL"), line(finding))?;
        }
        let next = alike.first().and_then(|it| it.next.as_deref()).unwrap_or_default();
        outln!("     {} {}", paint(DIM, "next:"), escape(next))?;
    }
    let files = counted(report.changed, "changed file");
    let branch = escape(&report.branch);
    Ok(match failures.len() {
        0 => outln!("{} {files} on {branch}.", paint(GOOD, "Verified:")),
        faults => {
            let faults = counted(faults, "fault");
            outln!("{} {faults} in {files} on {branch}.", paint(BAD, "Not verified:"))
        }
    }?)
}

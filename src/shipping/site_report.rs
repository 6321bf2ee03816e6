//! A site's report, for a person and for CI.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde_json::json;
use vetogate_policy::Policy;
use vetogate_ship::check::{Check, SiteFault, SiteReport};
use vetogate_ship::private::is_tier_hidden;
use vetogate_sys::System;
use vetogate_text::{counted, escape, escape_lines};

use crate::terminal::{BAD, BOLD, DIM, GOOD, paint, print_json};

/// How many different faults of one check a person is shown.
const FEW: usize = 10;

pub fn print_text(report: &SiteReport, all: bool) -> Result<()> {
    for faults in report.faults.chunk_by(|a, b| a.check == b.check) {
        let Some(first) = faults.first() else { continue };
        outln!("{} {}", paint(BAD, "FAIL"), paint(BOLD, first.check.name()))?;
        let groups = if all { faults.iter().map(|it| (it, 0)).collect() } else { grouped(faults) };
        let shown = if all { groups.len() } else { FEW };
        for &(fault, repeats) in groups.iter().take(shown) {
            let message = escape_lines(&fault.message()).replace('\n', "\n    ");
            let more = match repeats {
                0 => String::new(),
                _ => paint(DIM, format_args!(" (and in {})", counted(repeats, "more place"))),
            };
            outln!("  {}{message}{more}", escape(&place(fault)))?;
        }
        if groups.len() > shown {
            let left = groups.len() - shown;
            outln!("  … and {left} more, which `vetogate check --all` shows")?;
        }
        outln!("  {} {}\n", paint(GOOD, "Fix:"), first.remedy)?;
    }
    print_summary(report)
}

/// Groups equal faults and counts the repeats, since a fault in a template is on every page.
fn grouped(faults: &[SiteFault]) -> Vec<(&SiteFault, usize)> {
    let (mut groups, mut known) = (Vec::<(&SiteFault, usize)>::new(), HashMap::new());
    for fault in faults {
        let subject = fault.address.as_ref().ok_or((&fault.file, fault.line));
        let index = *known.entry((subject, &fault.problem)).or_insert(groups.len());
        match groups.get_mut(index) {
            Some((_, repeats)) => *repeats += 1,
            None => groups.push((fault, 0)),
        }
    }
    groups
}

fn place(fault: &SiteFault) -> String {
    match (fault.file.as_str(), fault.line) {
        ("", _) => String::new(),
        (file, None) => format!("{file}: "),
        (file, Some(line)) => format!("{file}:{line}: "),
    }
}

fn print_summary(report: &SiteReport) -> Result<()> {
    for exception in &report.exceptions {
        let (name, faults) = (exception.check.name(), counted(exception.faults, "fault"));
        let why = escape(&exception.why);
        outln!("{}", paint(DIM, format_args!("Exception to {name}, for {faults}: {why}")))?;
    }
    let style = if report.passed() { GOOD } else { BAD };
    Ok(outln!("{}, checked as served at {}", paint(style, report.summary()), escape(&report.url))?)
}

/// GitHub's workflow commands. Its escapes keep a file's name from starting another command.
pub fn print_annotations(report: &SiteReport, folder: &Path) -> Result<()> {
    let data = |text: &str| escape_lines(text).replace('%', "%25").replace('\n', "%0A");
    for fault in &report.faults {
        let mut properties = format!("title={}", fault.check.name());
        if !fault.file.is_empty() {
            let file = data(&folder.join(&fault.file).to_string_lossy());
            let file = file.trim_start_matches("./").replace(':', "%3A").replace(',', "%2C");
            properties = format!("file={file},line={},{properties}", fault.line.unwrap_or(1));
        }
        outln!(
            "::error {properties}::{}",
            data(&format!("{}\n{}", fault.message(), fault.remedy))
        )?;
    }
    print_summary(report)
}

pub fn print_checks(as_json: bool) -> Result<()> {
    if as_json {
        let row = |it: &Check| json!({"check": it, "demand": it.demand(), "remedy": it.remedy()});
        return print_json(&Vec::from_iter(Check::ALL.iter().map(row)));
    }
    for check in Check::ALL {
        outln!("{} {}", paint(BOLD, format!("{:<16}", check.name())), check.demand())?;
    }
    Ok(())
}

/// Whether this process is in a sandbox that hides the private tier. If so, it prints a note.
pub fn warn_of_hidden_tier(system: &System, policy: &Policy) -> bool {
    let is_hidden = is_tier_hidden(system, policy);
    if is_hidden {
        anstream::eprintln!(
            "note: the private tier is absent in this sandbox, so nothing was compared with it. \
             `vetogate submit` does compare."
        );
    }
    is_hidden
}

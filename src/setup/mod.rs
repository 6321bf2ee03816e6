//! What `init` puts on a machine, and how `uninstall` takes it out again.
//!
//! [`layers`] says what each host's files should hold, as edits. A [`Plan`] works out the new text
//! of every file before it writes any, and keeps a receipt for each.

pub mod accept;
pub mod change;
pub mod document;
pub mod edit;
mod grill;
pub mod hook;
pub mod installed;
pub mod interview;
pub mod layers;
pub mod obstacles;
mod plan;
pub mod receipt;
mod scripts;
pub mod starter;
pub mod takeover;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vetogate_sys::System;

use crate::terminal::{BAD, BOLD, DIM, Exit, GOOD, WARN, paint};
pub use plan::{Plan, Wanted};

/// Reports flags that do not fit the situation.
pub fn usage(message: &str) -> Result<Exit> {
    writeln!(anstream::stderr(), "{} {message}", paint(BAD, "error:"))?;
    Ok(Exit::Usage)
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}

/// A path as a person would write it from the project.
pub fn short(path: &Path, project: Option<&Path>, system: &System) -> String {
    let in_project = project.and_then(|root| path.strip_prefix(root).ok()).map(Path::to_owned);
    let in_home = || Some(Path::new("~").join(path.strip_prefix(&system.home).ok()?));
    let path = in_project.or_else(in_home).unwrap_or_else(|| path.to_owned());
    vetogate_text::escape(&path.to_string_lossy()).to_string()
}

/// Lists the files that a plan touches.
pub fn show_files(plan: &Plan, project: Option<&Path>, system: &System) -> Result<()> {
    let rows: Vec<_> =
        plan.rows().iter().map(|row| (row, short(&row.path, project, system))).collect();
    let width = rows.iter().map(|(_, name)| name.chars().count()).max().unwrap_or(0);
    for (row, name) in rows {
        let verb = paint(GOOD, format!("{:>9}", row.verb));
        outln!("{verb} {name:width$}  {}", paint(DIM, &row.holds))?;
    }
    Ok(())
}

/// Prints what only the person can do or should know.
pub fn show_notes(title: &str, notes: &[String]) -> Result<()> {
    if !notes.is_empty() {
        outln!("\n{}", paint(BOLD, title))?;
    }
    for note in notes {
        outln!("  {} {}", paint(WARN, "-"), vetogate_text::escape(note))?;
    }
    Ok(())
}

//! The questions that `init` asks, and how its work is shown.

pub mod accept;
pub mod interview;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vetogate_setup::{Transaction, short};
use vetogate_sys::System;

use crate::terminal::{BAD, BOLD, DIM, Exit, GOOD, WARN, paint};

/// Reports flags that do not fit the situation.
pub fn usage(message: &str) -> Result<Exit> {
    writeln!(anstream::stderr(), "{} {message}", paint(BAD, "error:"))?;
    Ok(Exit::Usage)
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}

/// Lists the files that a plan touches.
pub fn show_files(
    transaction: &Transaction,
    project: Option<&Path>,
    system: &System,
) -> Result<()> {
    let rows: Vec<_> =
        transaction.rows().iter().map(|row| (row, short(&row.path, project, system))).collect();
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

//! The parts that `vetogate phone` puts together.

pub mod progress;
pub mod service;
pub mod tailscale;
pub mod timer;

use std::ffi::OsStr;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use vetogate_sys::child::Run;

/// Runs a program. If it fails, the error holds its standard error.
fn output_of(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<String> {
    let name = program.as_ref().display();
    let output = Run::new(Command::new(&program).args(arguments), Duration::from_mins(2)).output();
    let output = output.with_context(|| format!("cannot run {name}"))?;
    let complaint = output.error_text();
    ensure!(output.succeeded(), "`{name} {}`: {}", arguments.join(" "), complaint.trim());
    Ok(output.text())
}

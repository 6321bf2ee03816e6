//! The parts that `vetogate phone` puts together.

pub mod channel;
pub mod progress;
pub mod service;
pub mod tailscale;
pub mod timer;

use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Runs a program. If it fails, the error is what it said.
fn output_of(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<String> {
    let name = program.as_ref().display();
    let output = Command::new(&program).args(arguments).output();
    let output = output.with_context(|| format!("cannot run {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{name} {}`: {}", arguments.join(" "), complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

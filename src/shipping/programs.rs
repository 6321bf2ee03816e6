//! Running the programs that build, produce and deploy.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vetogate_authority::items::{DeployPass, PASS_VARIABLE};
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_policy::Policy;
use vetogate_ship::release::{ARTIFACT, without_publishing};
use vetogate_sys::child::in_foreground;

pub const PUBLISH_LOCK: &str = PUBLISH_LOCKS[0];
pub const SEND_LOCK: &str = PUBLISH_LOCKS[1];

pub fn is_on(lock: &str) -> bool {
    std::env::var_os(lock).is_some_and(|value| value == "1")
}

pub fn build(line: &str, root: &Path, policy: &Policy) -> Result<()> {
    finish(without_publishing(&mut shell(line, root), policy), line)
}

/// Signing a release is how a person turns the publish lock. The lock on sending stays theirs.
pub fn deploy(line: &str, root: &Path, artifact: &Path, pass: &DeployPass) -> Result<()> {
    let mut command = shell(line, root);
    command.env(ARTIFACT, artifact).env(PASS_VARIABLE, pass.id()).env(PUBLISH_LOCK, "1");
    // The script's `vetogate require` must be found, however this one was started.
    let own = std::env::current_exe()?.parent().map(Path::to_owned);
    let path = std::env::var_os("PATH").unwrap_or_default();
    finish(
        command.env("PATH", std::env::join_paths(std::env::split_paths(&path).chain(own))?),
        line,
    )
}

fn shell(line: &str, root: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-ec", line]).current_dir(root);
    command
}

fn finish(command: &mut Command, line: &str) -> Result<()> {
    let status =
        in_foreground(command).with_context(|| format!("`{line}` could not be started"))?;
    let ending = match status.code() {
        Some(126) => "may not be run (`chmod +x` on the script allows it)".to_owned(),
        Some(127) => "needs a program that is not installed".to_owned(),
        Some(code) => format!("ended with the error code {code}"),
        None => "was stopped".to_owned(),
    };
    ensure!(status.success(), "`{line}` {ending}");
    Ok(())
}

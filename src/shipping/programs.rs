//! Running the programs that build, produce and deploy.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_policy::Policy;
use vetogate_ship::release::{PASS_VARIABLE, Pass};
use vetogate_sys::child::in_foreground;

pub const PUBLISH_LOCK: &str = PUBLISH_LOCKS[0];
pub const SEND_LOCK: &str = PUBLISH_LOCKS[1];
const ARTIFACT: &str = "VETOGATE_ARTIFACT";
/// Credentials that are good for publishing, and of no use to a build.
const TOKENS: [&str; 9] = [
    "CLOUDFLARE_API_TOKEN",
    "FIREBASE_TOKEN",
    "NEOCITIES_API_KEY",
    "NETLIFY_AUTH_TOKEN",
    "RSYNC_PASSWORD",
    "SMTP_PASSWORD",
    "SURGE_TOKEN",
    "SWA_CLI_DEPLOYMENT_TOKEN",
    "VERCEL_TOKEN",
];

pub fn is_on(lock: &str) -> bool {
    std::env::var_os(lock).is_some_and(|value| value == "1")
}

/// Keeps from a program whatever would let it publish.
pub fn without_publishing<'a>(command: &'a mut Command, policy: &Policy) -> &'a mut Command {
    let listed = policy.ship_targets().flat_map(|target| &target.variables).map(String::as_str);
    for name in listed.chain(PUBLISH_LOCKS).chain(TOKENS).chain([ARTIFACT, PASS_VARIABLE]) {
        command.env_remove(name);
    }
    command
}

pub fn build(line: &str, root: &Path, policy: &Policy) -> Result<()> {
    finish(without_publishing(&mut shell(line, root), policy), line)
}

/// Signing a release is how a person turns the publish lock. The lock on sending stays theirs.
pub fn deploy(line: &str, root: &Path, artifact: &Path, pass: &Pass) -> Result<()> {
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

//! Running the commands that build and deploy.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, io};

use vetogate_authority::items::{DeployPass, PASS_VARIABLE};
use vetogate_policy::Policy;
use vetogate_sys::child::in_foreground;

use super::error::CommandFailure;
use crate::release::{ARTIFACT, PUBLISH_LOCK, without_publishing};

type Result<T> = std::result::Result<T, CommandFailure>;

pub(super) fn build(line: &str, root: &Path, policy: &Policy) -> Result<()> {
    finish(without_publishing(&mut shell(line, root), policy), line)
}

/// The signature on the release stands in for `PUBLISH_ENABLED`. `SEND_ENABLED` is still for the
/// person to set.
pub(super) fn deploy(line: &str, root: &Path, artifact: &Path, pass: &DeployPass) -> Result<()> {
    let path = search_path().map_err(|error| CommandFailure::NotStarted(line.to_owned(), error))?;
    let mut command = shell(line, root);
    command.env(ARTIFACT, artifact).env(PASS_VARIABLE, pass.id()).env(PUBLISH_LOCK, "1");
    finish(command.env("PATH", path), line)
}

/// Ends with this executable's folder, so that the script finds `vetogate require`.
fn search_path() -> io::Result<OsString> {
    let own = env::current_exe()?.parent().map(Path::to_owned);
    let path = env::var_os("PATH").unwrap_or_default();
    env::join_paths(env::split_paths(&path).chain(own)).map_err(io::Error::other)
}

fn shell(line: &str, root: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-ec", line]).current_dir(root);
    command
}

fn finish(command: &mut Command, line: &str) -> Result<()> {
    match in_foreground(command) {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(CommandFailure::Failed(line.to_owned(), status)),
        Err(error) => Err(CommandFailure::NotStarted(line.to_owned(), error)),
    }
}

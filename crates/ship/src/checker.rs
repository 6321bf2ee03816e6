//! Runs a command that judges a draft or a site.

use std::process::Command;
use std::time::Duration;

use vetogate_sys::child::Run;

/// The command cannot publish, and all that it prints is one stream.
pub(crate) fn run(command: &mut Command, timeout: Duration) -> Run<'_> {
    command.envs(vetogate_effects::PUBLISH_LOCKS.map(|lock| (lock, "0")));
    Run::new(command, timeout).merging_errors()
}

//! Keeping a secret in this process from the user's other processes.

use std::io;

use rustix::process::{Resource, Rlimit, setrlimit};

use super::{KeyError, Passphrase};

/// Shields the process for the rest of its life, and only then asks for the passphrase.
pub(super) fn passphrase(
    ask: impl FnOnce() -> io::Result<Passphrase>,
) -> Result<Passphrase, KeyError> {
    shield().map_err(KeyError::Exposed)?;
    let passphrase = ask().map_err(KeyError::Prompt)?;
    if passphrase.is_empty() { Err(KeyError::EmptyPassphrase) } else { Ok(passphrase) }
}

fn shield() -> io::Result<()> {
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    #[cfg(target_os = "linux")]
    refuse_tracers()?;
    Ok(())
}

/// Closes ptrace and /proc/PID/mem. A tracer that came earlier would stay, so that is an error.
#[cfg(target_os = "linux")]
fn refuse_tracers() -> io::Result<()> {
    use rustix::process::{DumpableBehavior, set_dumpable_behavior};

    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    let status = std::fs::read_to_string("/proc/thread-self/status")?;
    match status.lines().find_map(|line| line.strip_prefix("TracerPid:")).map(str::trim) {
        None | Some("0") => Ok(()),
        Some(tracer) => Err(io::Error::other(format!("process {tracer} is tracing it"))),
    }
}

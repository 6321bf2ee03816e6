//! The program to which a client hands each of its commands, as one argument.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use vetogate_hosts::Host;
use vetogate_sys::System;
use vetogate_sys::files::{self, Keep};

use crate::Error;

/// Writes it beside the user's policy, which no agent may change, and returns its path.
/// `executable` is the lasting path of `vetogate`.
pub fn write(
    system: &System,
    executable: &str,
    agent: Option<&str>,
    offline: bool,
) -> Result<PathBuf, Error> {
    let (mut name, mut words) = ("shell".to_owned(), vec![executable, "run", "--each-command"]);
    if let Some(agent) = agent {
        name += &format!("-as-{agent}");
        words.extend(["--agent", agent]);
    }
    if offline {
        name += "-offline";
        words.push("--offline");
    }
    let command = shlex::try_join(words).map_err(io::Error::other)?;
    let choice = Host::ALL.into_iter().find_map(|host| host.sandbox().prefix_shell);
    let choice = choice.unwrap_or("shell=bash");
    let script = format!("#!/bin/sh\n{choice}\nexec {command} -- \"$shell\" -c \"$1\"\n");
    let path = system.config.join("bin").join(name);
    files::replace(&path, script.as_bytes(), Keep::Durably)
        .and_then(|()| fs::set_permissions(&path, Permissions::from_mode(0o700)))
        .map_err(|error| Error::CannotWrite(path.clone(), error))?;
    Ok(path)
}

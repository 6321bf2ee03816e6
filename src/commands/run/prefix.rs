//! The program for `CLAUDE_CODE_SHELL_PREFIX`. Claude Code gives it each command as one argument.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use vetogate_sys::System;
use vetogate_sys::files::{self, Keep};

use super::Args;

/// Claude Code writes its commands for zsh where that is the user's shell, and else for bash.
const SHELL: &str = r#"shell=${CLAUDE_CODE_SHELL:-$SHELL}
case $shell in */bash | */zsh) ;; *) shell=bash ;; esac"#;

/// It goes beside the user's policy, which no agent may change.
pub fn write(system: &System, args: &Args) -> Result<PathBuf> {
    let executable = vetogate_setup::hook::executable()?.with_file_name("vetogate");
    let executable = executable.to_str().context("the path of `vetogate` is not UTF-8")?;
    let (mut name, mut words) = ("shell".to_owned(), vec![executable, "run", "--each-command"]);
    if let Some(agent) = &args.agent {
        name += &format!("-as-{agent}");
        words.extend(["--agent", agent]);
    }
    if args.offline {
        name += "-offline";
        words.push("--offline");
    }
    let script =
        format!("#!/bin/sh\n{SHELL}\nexec {} -- \"$shell\" -c \"$1\"\n", shlex::try_join(words)?);
    let path = system.config.join("bin").join(name);
    files::replace(&path, script.as_bytes(), Keep::Durably)
        .and_then(|()| fs::set_permissions(&path, Permissions::from_mode(0o700)))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

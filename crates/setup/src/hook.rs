//! Finding the hook's executable, and checking that it can be registered.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use vetogate_hosts::HOOK;
use vetogate_hosts::install::HookRegistration;
use vetogate_sys::System;
use vetogate_sys::child::on_path;

pub fn registration(system: &System, managed: bool) -> Result<HookRegistration<'_>> {
    let user = rustix::process::geteuid();
    ensure!(
        !user.is_root() || env::var_os("SUDO_USER").is_none_or(|name| name == "root"),
        "run this as yourself, without sudo: --managed calls sudo for the files that need it"
    );
    ensure!(
        !managed || fs::metadata(&system.home).is_ok_and(|home| home.uid() == user.as_raw()),
        "--managed recognises you as the owner of {}, and you are not",
        system.home.display()
    );
    let executable = executable()?;
    for path in [&executable, &system.home, system.state.path(), &system.config] {
        ensure!(
            path.to_str().is_some(),
            "{} is not UTF-8, so no settings file can name it",
            path.display()
        );
    }
    Ok(HookRegistration { executable, system, managed })
}

/// The hook that was installed with this executable.
pub fn executable() -> Result<PathBuf> {
    let beside = env::current_exe().context("cannot find this executable")?.with_file_name(HOOK);
    ensure!(
        beside.is_file(),
        "{} is missing: install both executables into one folder",
        beside.display()
    );
    // A package manager's link on PATH outlives the versioned folder that it leads to.
    let is_same = |link: &PathBuf| link.canonicalize().ok() == beside.canonicalize().ok();
    Ok(on_path(HOOK).find(is_same).unwrap_or(beside))
}

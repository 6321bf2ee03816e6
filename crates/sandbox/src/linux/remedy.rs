//! Why bubblewrap does not work here, and what a person can do about it.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use vetogate_sys::child::Run;

use crate::Error;

pub(super) const MISSING: &str = "bubblewrap is not installed. Install the package `bubblewrap`, \
    as with `sudo apt install bubblewrap`.";

/// Each is a kernel setting, the value with which it stands in the way, and the remedy.
const KERNEL_SETTINGS: [(&str, &str, &str); 3] = [
    (
        "kernel/apparmor_restrict_unprivileged_userns",
        "1",
        "AppArmor keeps bubblewrap from making a user namespace. Give it a profile:\n  \
         echo 'profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee \
         /etc/apparmor.d/bwrap\n  sudo apparmor_parser -r /etc/apparmor.d/bwrap",
    ),
    (
        "kernel/unprivileged_userns_clone",
        "0",
        "User namespaces are switched off: `sudo sysctl kernel.unprivileged_userns_clone=1`.",
    ),
    (
        "user/max_user_namespaces",
        "0",
        "User namespaces are switched off: `sudo sysctl user.max_user_namespaces=10000`.",
    ),
];
const OTHERWISE: &str = "Bubblewrap needs user namespaces and a /proc of its own. In a container, \
    allow those, or run this on the host.";

/// After a failed start: tries a minimal sandbox, to tell whether the machine or our options are at
/// fault.
pub(super) fn diagnose(bwrap: &Path) -> Error {
    let mut probe = Command::new(bwrap);
    probe.args("--unshare-user --unshare-pid --ro-bind / / --proc /proc /bin/sh -c :".split(' '));
    if Run::new(&mut probe, Duration::from_secs(10)).output().is_ok_and(|it| it.succeeded()) {
        return Error::NotStarted;
    }
    let is_met = |(name, value, _): &&(&str, &str, &str)| {
        fs::read_to_string(Path::new("/proc/sys").join(name)).is_ok_and(|it| it.trim() == *value)
    };
    Error::Unavailable(KERNEL_SETTINGS.iter().find(is_met).map_or(OTHERWISE, |it| it.2).to_owned())
}

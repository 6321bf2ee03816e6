//! Sockets through which a program could act outside the sandbox. A read-only mount does not stop a
//! connection, so they must be hidden.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each names a socket, or a service that is reached through one.
pub(crate) const VARIABLES: [&str; 9] = [
    "SSH_AUTH_SOCK",
    "DOCKER_HOST",
    "CONTAINER_HOST",
    "DBUS_SESSION_BUS_ADDRESS",
    "TMUX",
    "GPG_AGENT_INFO",
    "WAYLAND_DISPLAY",
    "DISPLAY",
    "XAUTHORITY",
];
/// Folders of a home that hold nothing but sockets and their servers' state.
const IN_HOME: [&str; 6] =
    [".docker/run", ".docker/desktop", ".colima", ".orbstack", ".1password", ".screen"];

/// The sockets that are bound now, and the folders in which the usual ones appear.
pub(crate) fn known(home: &Path) -> Vec<PathBuf> {
    let folders = IN_HOME.iter().map(|folder| home.join(folder)).chain(["/tmp/.X11-unix".into()]);
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let bound =
        table.lines().filter_map(|line| line.get(line.find(" /")? + 1..).map(PathBuf::from));
    let mut paths: Vec<_> =
        folders.chain(bound).chain(VARIABLES.iter().filter_map(named_by)).collect();
    // A path under /proc names a file descriptor, which means nothing to another process.
    paths.retain(|path| !path.starts_with("/proc"));
    paths.sort();
    paths.dedup();
    paths
}

/// Reads `/path`, `/path,1,2`, `unix:///path` and `unix:path=/path,guid=…`.
pub(crate) fn named_by(variable: &&str) -> Option<PathBuf> {
    let value = env::var(variable).ok()?;
    let path = value.trim_start_matches("unix://").trim_start_matches("unix:path=");
    path.split(',').next().filter(|path| path.starts_with('/')).map(PathBuf::from)
}

/// Where tmux puts its sockets, whenever it is started.
pub(crate) fn tmux_folder() -> PathBuf {
    let base = env::var_os("TMUX_TMPDIR").map_or("/tmp".into(), PathBuf::from);
    base.join(format!("tmux-{}", rustix::process::getuid().as_raw()))
}

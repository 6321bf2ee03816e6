//! What every run of git has in common.

use std::path::Path;
use std::process::Command;

/// An agent can edit a repository's settings, and these would have git run a program of its choice.
const SWITCHED_OFF: [&str; 3] =
    ["core.fsmonitor=", "core.hooksPath=/dev/null", "log.showSignature=false"];

/// The git at `program`, working in `folder`. The caller chooses its environment.
pub fn git_in(program: &Path, folder: &Path) -> Command {
    let mut git = Command::new(program);
    git.arg("-C").arg(folder).arg("--no-pager");
    git.args(SWITCHED_OFF.iter().flat_map(|setting| ["-c", setting]));
    git
}

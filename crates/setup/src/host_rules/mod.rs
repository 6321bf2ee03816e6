//! The hosts' own permission rules: reading and checking them, and translating to and from ours.

pub mod export;
pub mod import;
pub mod lint;
pub mod reading;
mod rule;

use std::path::{Path, PathBuf};

use vetogate_hosts::Host;
use vetogate_sys::files;

pub use rule::HostRule;

/// The user's and the machine's settings files, and those of the project at `root`.
fn settings_files(host: Host, home: &Path, root: &Path) -> Vec<PathBuf> {
    let folders =
        [host.user_folder(home), host.managed_folder().into(), root.join(host.folder_name())];
    let mut found = host.settings_files(home, root);
    found.retain(|file| file.is_file() && folders.iter().any(|folder| file.starts_with(folder)));
    // The home may be reached through a link, and be the current folder too.
    found.sort_by_key(|file| files::resolved(file));
    found.dedup_by_key(|file| files::resolved(file));
    found
}

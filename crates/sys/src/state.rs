//! Every path in the state folder.

use std::path::{Path, PathBuf};

use crate::files::create_folder;
use crate::{Digest, FileError, Mirrored, digest};

/// The folder for accepted policies, the log and all else that Vetogate writes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StateFolder(PathBuf);

macro_rules! paths {
    ($($(#[$doc:meta])* $name:ident => $path:literal,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> PathBuf {
            self.0.join($path)
        }
    )*};
}

/// Folders with one subfolder for each project, which is named by the digest of the project's id.
macro_rules! project_folders {
    ($($(#[$doc:meta])* $name:ident => $path:literal,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, project: &str) -> PathBuf {
            self.0.join($path).join(digest(project))
        }
    )*};
}

impl StateFolder {
    pub(crate) fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn create(&self) -> Result<(), FileError> {
        create_folder(&self.0).map_err(FileError::on("create", &self.0))
    }

    paths! {
        /// The list of guarded projects.
        registry => "projects.json",
        /// The accepted copy of each project's policy.
        accepted => "accepted",
        log => "log.jsonl",
        log_head => "log.head",
        /// Signed statements that the log and the grants refer to by digest.
        statements => "statements",
        /// Signed decisions, their index, and what has been used or revoked.
        grants => "grants",
        queue => "queue.sqlite",
        /// Notes of decisions that are being put in force.
        deciding => "deciding",
        /// Which request each document became.
        filed => "filed",
        /// Where plans were filed, and when their repository was last fetched.
        decisions => "decisions",
        proposals => "proposals",
        /// Commands that were proposed for later.
        queued_commands => "proposals/queued",
        /// The passes of the deploys that are running.
        running_deploys => "shipping/running",
        away => "away.json",
        /// A lock for each open inbox.
        inboxes => "inboxes",
        keys => "keys",
        /// The servers and tokens of the projects whose requests go to another machine.
        remotes => "keys/remotes",
        notification_channels => "keys/notify/channels.json",
        /// What is remembered about agent sessions.
        sessions => "sessions",
        /// One store for each project.
        snapshots => "snapshots",
        /// Where version 0.2.0 kept copies. They are moved into the snapshots.
        old_copies => "kept",
        /// The sockets of running sandboxes. No sandbox sees more of it than its own.
        sandboxes => "sandbox",
        health => "health",
        heartbeats => "health/beats",
        health_output => "health.log",
        server_output => "serve.log",
        setup => "setup.json",
        setup_lock => "setup.lock",
        phone => "phone.json",
        exports => "exports.json",
        /// What can be rebuilt at any time.
        cache => "cache",
    }

    project_folders! {
        /// Notes of the requests that were sent to a remote inbox.
        relayed => "relayed",
        /// Drafts and releases.
        shipping => "shipping",
        /// Text that was released from the private tier.
        disclosures => "disclosures",
    }

    pub fn remote(&self, project: &str) -> PathBuf {
        self.remotes().join(digest(project) + ".json")
    }

    /// The note of one request that was sent to a remote inbox.
    pub fn relayed_request(&self, project: &str, number: u64, shown: Digest) -> PathBuf {
        self.relayed(project).join(format!("{number}-{shown}.json"))
    }

    /// Its time says when this host last called the hook.
    pub fn called_by(&self, host: &str) -> PathBuf {
        self.0.join(format!("called-by-{host}"))
    }

    pub fn pause(&self) -> Mirrored {
        self.mirrored("paused.json")
    }

    /// What was last heard from the server that a project's requests go to.
    pub fn remote_state(&self, project: &str) -> Mirrored {
        self.mirrored("remote").join(digest(project) + ".json")
    }

    /// How often each decision has been used, and whether it is revoked.
    pub fn tallies(&self) -> Mirrored {
        self.mirrored("grants/tallies")
    }

    /// Kills, and refusals that an agent has yet to hear.
    pub fn vetoes(&self) -> Mirrored {
        self.mirrored("grants/vetoes")
    }

    /// The agent sessions in which a private file was read.
    pub fn taints(&self) -> Mirrored {
        self.mirrored("taint")
    }

    fn mirrored(&self, name: &str) -> Mirrored {
        Mirrored::new(&self.0, name)
    }
}

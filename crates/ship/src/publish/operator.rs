//! What a release is told by the person who runs it, and what it tells them.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use vetogate_authority::ItemStatus;
use vetogate_sign::{RequestBody, Section, Signer};

use crate::check::SiteReport;
use crate::release::LiveFault;

#[derive(Debug, Clone, Copy, Default)]
pub struct PublishOptions {
    /// How long to wait for a signature from an inbox.
    pub wait: Duration,
    /// Ships it although exactly this has been shipped before.
    pub again: bool,
    /// Runs changed build and deploy scripts without asking.
    pub accepts_scripts: bool,
}

/// The person who runs the release. An error from any method ends it.
pub trait Operator {
    fn tell(&self, event: PublishEvent<'_>) -> io::Result<()>;

    /// Asks whether to run the changed scripts, which they have just been told of.
    fn accepts_scripts(&self) -> io::Result<bool>;

    /// Whether they sign at once as one of `signers`, and not in an inbox.
    fn signs_here(&self, signers: &[Signer]) -> io::Result<bool>;

    /// Has them approve this request, which is in this machine's queue.
    fn sign(&self, shown: &RequestBody) -> io::Result<()>;
}

/// In the order in which they can occur.
pub enum PublishEvent<'a> {
    /// Diffs of the build and deploy scripts against the last release.
    ScriptChanges(&'a [Section]),
    Building {
        command: &'a str,
    },
    /// The new build differs from an approved one only in time stamps, so that one goes out.
    UsesApprovedBuild,
    Checking {
        item: &'a str,
        is_site: bool,
    },
    Checked(&'a SiteReport),
    AlreadySigned {
        item: &'a str,
        status: &'a ItemStatus,
    },
    WaitingInInbox {
        request: u64,
    },
    Publishing {
        command: &'a str,
    },
    Confirming {
        url: &'a str,
    },
    /// The addresses that do not serve the release.
    NotLive(&'a [LiveFault]),
}

/// How a release ended, unless it failed.
#[derive(Debug, Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Ending {
    Waiting { request: u64 },
    AlreadyLive { url: String },
    HandedOver { request: u64, copy: PathBuf },
    Deployed { request: u64 },
    Live { request: u64, url: String, fetched: usize, of: usize },
}

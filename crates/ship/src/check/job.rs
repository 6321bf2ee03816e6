//! What a caller gives the checks, and why they may not run.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;
use vetogate_policy::Policy;

use crate::private::{IndexError, Passages};

/// A site to check, and what the checks need from outside it.
pub struct Job<'a> {
    pub folder: &'a Path,
    /// The project's root.
    pub root: &'a Path,
    pub policy: &'a Policy,
    pub private: &'a Passages,
    /// Where the site will be served, or only the path of that. Without it, the site's own
    /// sitemap and canonical link are believed.
    pub url: Option<&'a str>,
    pub outside_links: bool,
    /// Whether a person has agreed to the policy's commands. If not, each is a fault.
    pub may_run_commands: bool,
    /// Given a file and its lower-case path from the site's top, which starts with a slash.
    pub is_secret_file: &'a dyn Fn(&Path, &str) -> bool,
    pub client: ClientFactory,
}

/// Makes an HTTP client for one address and time limit. It follows no redirects.
pub type ClientFactory = fn(&Url, Duration) -> ureq::Agent;

#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("cannot read the folder {}: {}", .0.display(), .1)]
    Folder(PathBuf, io::Error),
    #[error("`{0}` is not a site's address: write it like https://example.com/ or /docs/")]
    Address(String),
    #[error("cannot prepare the checks: {0}")]
    Preparing(String),
    #[error("the checks stopped before their end")]
    Stopped,
    #[error(transparent)]
    Private(#[from] IndexError),
}

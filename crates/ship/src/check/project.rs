//! Checking a site with what this machine knows: its private text and its secret files.

use std::path::Path;

use vetogate_gate::DiskFacts;
use vetogate_policy::{Policy, may_be_secret};
use vetogate_sys::System;

use super::{CheckError, Job, SiteReport, check};
use crate::private::Passages;

#[derive(Debug, Clone, Copy)]
pub struct CheckOptions<'a> {
    /// Where the site will be served.
    pub url: Option<&'a str>,
    pub outside_links: bool,
    /// Whether a person has agreed to the policy's commands.
    pub may_run_commands: bool,
}

/// Every check on the site in `folder`, under the policy of the project at `root`.
pub fn check_site(
    system: &System,
    folder: &Path,
    root: &Path,
    policy: &Policy,
    CheckOptions { url, outside_links, may_run_commands }: CheckOptions<'_>,
) -> Result<SiteReport, CheckError> {
    let facts = DiskFacts::new(system);
    check(&Job {
        folder,
        root,
        policy,
        private: &Passages::of_project(system, root, policy)?,
        url,
        outside_links,
        may_run_commands,
        is_secret_file: &|path, lower| may_be_secret(&facts, path, lower),
        client: vetogate_http::agent,
    })
}

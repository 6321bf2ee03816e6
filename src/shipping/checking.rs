//! The review and the site checks, given what they need to know of this machine.

use std::path::Path;

use anyhow::Result;
use vetogate_gate::DiskFacts;
use vetogate_policy::{Policy, is_secret};
use vetogate_ship::check::{Job, Report, check};
use vetogate_ship::review::{Review, review};
use vetogate_sys::System;

use super::disclosure::passages;
use super::tier::{lent_passages, warn_of_hidden_tier};

/// Reviews the bytes at `copy`, under the rules for the path `item`.
pub fn review_item(policy: &Policy, root: &Path, item: &Path, copy: &Path) -> Result<Review> {
    let private = lent_passages(policy)?.map_or_else(|| passages(root, policy), Ok)?;
    Ok(review(policy, root, &private, item, copy)?)
}

/// Every check on the site in `folder`, under the policy of the project at `root`.
pub fn check_site(
    folder: &Path,
    root: &Path,
    policy: &Policy,
    url: Option<&str>,
    outside_links: bool,
    may_run_commands: bool,
) -> Result<Report> {
    let system = System::from_env()?;
    let facts = DiskFacts::new(&system, None);
    warn_of_hidden_tier(&system, policy);
    Ok(check(&Job {
        folder,
        root,
        policy,
        private: &passages(root, policy)?,
        url,
        outside_links,
        may_run_commands,
        is_secret_file: &|path, lower| is_secret(&facts, path, lower),
        client: vetogate_http::agent,
    })?)
}

//! The review and the site checks, given what they need to know of this machine.

use std::path::Path;

use anyhow::{Context, Result};
use vetogate_gate::DiskFacts;
use vetogate_policy::{Policy, is_secret};
use vetogate_sandbox::private_index;
use vetogate_ship::check::{Job, SiteReport, check};
use vetogate_ship::review::{Review, review};
use vetogate_sys::System;

use super::disclosure::passages;

/// Reviews the bytes at `copy`, under the rules for the path `item`.
pub fn review_item(policy: &Policy, root: &Path, item: &Path, copy: &Path) -> Result<Review> {
    let served = private_index::fetch(&System::from_env()?, policy);
    let served = served.context("cannot compare it with the private tier")?;
    let private = served.map_or_else(|| passages(root, policy), Ok)?;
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
) -> Result<SiteReport> {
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

/// Whether this process is confined without the private tier. If so, it says so.
pub fn warn_of_hidden_tier(system: &System, policy: &Policy) -> bool {
    let is_hidden = private_index::is_tier_hidden(system, policy);
    if is_hidden {
        anstream::eprintln!(
            "note: the private tier is absent in this sandbox, so nothing was compared with it. \
             `vetogate submit` does compare."
        );
    }
    is_hidden
}

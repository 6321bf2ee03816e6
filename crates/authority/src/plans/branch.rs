//! The branch of a project, as records spell it.

use std::path::Path;

use vetogate_sys::{Checkout, Disk, Git, System};

use crate::decisions::{DETACHED, NO_GIT};

pub fn branch_at(system: &System, root: &Path) -> String {
    branch_in(&Disk::new(system), root)
}

/// A rebase detaches HEAD, yet resolving its conflicts is work on the branch.
pub(super) fn branch_in(disk: &Disk<'_>, root: &Path) -> String {
    let Some(checkout) = disk.checkout_of(root) else { return NO_GIT.to_owned() };
    let branch = current_branch(disk.system, &checkout).or_else(|| checkout.rebased());
    branch.unwrap_or_else(|| DETACHED.to_owned())
}

/// `None` on a detached HEAD, and where only git could tell and does not answer.
pub fn current_branch(system: &System, checkout: &Checkout) -> Option<String> {
    match checkout.branch()? {
        branch if Checkout::hides_branch(&branch) => Git::isolated(system, &checkout.root)
            .text(&["symbolic-ref", "--quiet", "--short", "HEAD"])
            .ok(),
        branch => Some(branch),
    }
}

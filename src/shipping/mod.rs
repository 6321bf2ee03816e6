//! What the commands about content share: naming an item, asking about it, and the log.

mod checking;
mod choice;
pub mod disclosure;
mod programs;
mod release;
mod signature;
pub mod site_report;

use std::path::Path;

use anyhow::{Result, bail};
use vetogate_authority::LogStatus;
use vetogate_requests::Filing;
use vetogate_ship::release::{Frozen, Item, Shipping};
use vetogate_ship::review::Review;

use crate::setup::current_folder;
pub use checking::{check_site, review_item, warn_of_hidden_tier};
pub use choice::Choice;
pub use programs::{PUBLISH_LOCK, SEND_LOCK, is_on};
pub use release::{Ending, Options, Release};

/// Reviews the frozen bytes. Text that must never appear is refused, and logged.
pub fn review(filing: &Filing, item: &Item, frozen: &Frozen, actor: &str) -> Result<Review> {
    let (root, shipping) = (filing.root()?, Shipping(filing));
    let review = review_item(&filing.project.policy, root, &root.join(&item.name), &frozen.path())?;
    if review.is_refused() {
        let reason = "it holds text that must never appear";
        shipping.log(shipping.entry(&item.name, actor, LogStatus::Denied, reason))?;
        bail!("{} is refused: {reason}.\n{review}", item.name);
    }
    Ok(review)
}

/// A path from the project's root, ready to be pasted into a command in the current folder.
pub fn as_typed(root: &Path, name: &str) -> String {
    let whole = root.join(name);
    let here = current_folder().unwrap_or_default();
    let path = whole.strip_prefix(here).ok().filter(|it| *it != Path::new("")).unwrap_or(&whole);
    let path = path.to_string_lossy();
    shlex::try_quote(&path).map_or_else(|_| name.to_owned(), |quoted| quoted.into_owned())
}

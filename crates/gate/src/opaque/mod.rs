//! Changes to a red zone or an authority file that the hook did not see being made.
//!
//! They are looked for in what is not committed, so switching branch, pulling and rebasing find
//! none. A passing call pays one system call for this. Git runs when a turn ends or a commit is made.

mod accounted;
mod history;
mod passed;
mod turn;

pub(crate) use accounted::Accounts;
pub(crate) use passed::ApprovedChange;
pub(crate) use turn::{Turn, Watch, zone_of};

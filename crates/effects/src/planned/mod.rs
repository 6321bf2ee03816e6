//! The files as they may be once the earlier commands of the call have run.
//!
//! A command may be skipped, and it may fail unless all that it needs is certain to be there. So a
//! path has a list of possible states, and what follows must be judged for each of them.

mod computed;
mod copies;
mod derived;
mod log;
mod opened;
mod view;

pub(crate) use computed::{Computed, Values};
pub(crate) use copies::Copies;
pub(crate) use derived::{Base, Derived, MAX_BASES};
pub(crate) use log::{Planned, PlannedFiles};
pub(crate) use opened::Opened;
pub(crate) use view::View;

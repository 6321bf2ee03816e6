//! The requests whose approval is kept as a record among the project's decisions, and the listing
//! of those records.

mod by_hand;
mod error;
mod listing;
mod new_plan;
mod overrides;
mod paths;
mod revoke;
mod submit_plan;

pub use error::RecordError;
pub use listing::{ListedRecord, Overturned, RecordState};
pub use new_plan::NewPlan;
pub use paths::in_brief;
pub use revoke::RecordRevocation;
pub use submit_plan::SubmittedPlan;

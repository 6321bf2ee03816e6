//! Which plans open a red zone. The hook, the sandbox and `verify` all ask [`Plans`].

mod branch;
mod cover;
mod evidence;
mod local;
mod pull_request;

pub use branch::{branch_at, current_branch};
pub use cover::{Miss, PlanCover, Plans, TierEvidence};
pub use local::{LocalPlans, OpenPaths};
pub use pull_request::{Inquiry, PullRequestState, PullRequests};

//! Drafts and releases: what their requests say, and where they are kept.

mod deploy_pass;
mod request;
mod submissions;

pub use deploy_pass::{DeployPass, PASS_VARIABLE, PassRefusal};
pub use request::{ApprovedRelease, ReleaseRequest, title};
pub(crate) use submissions::submitted_as;
pub use submissions::{RECORD, Submission, item_folder, submissions_about};

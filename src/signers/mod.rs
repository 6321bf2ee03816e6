//! The terminal's side of enrolling signers and of signing a change of policy.

pub mod enrolment;
pub mod recovery;
pub mod review;
pub mod signature;

//! Why a policy was not accepted.

use vetogate_sign::{Invalid, Refusal};
use vetogate_sys::FileError;

use crate::{BrokenFile, StateError};

#[derive(Debug, thiserror::Error)]
pub enum AcceptError {
    #[error(transparent)]
    Broken(#[from] BrokenFile),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("this is not a version of a policy: {}", .0.message())]
    Unreadable(#[from] toml::de::Error),
    #[error(transparent)]
    Unwritable(#[from] toml::ser::Error),
    #[error("another version was accepted in the meantime; run this again")]
    Overtaken,
    #[error(
        "this loosens the policy, which takes a signer's signature: run `vetogate policy accept`"
    )]
    NeedsSignature,
    #[error(
        "this request does not describe a change to the policy now in force; reject it, and run `vetogate policy accept` for a new one"
    )]
    Misdescribed,
    #[error("no version among the decisions is signed by the key {0}")]
    NoAnchor(String),
    #[error("no policy has been accepted here: run `vetogate init`")]
    NotAccepted,
    #[error("{0}")]
    Signers(String),
}

//! Why a plan, an override or a signature on hand edits cannot be written, filed or revoked.

use std::io;
use std::path::PathBuf;

use jiff::SignedDuration;
use vetogate_authority::decisions::Void;
use vetogate_authority::{AuthorityError, StateError};
use vetogate_policy::sections::decisions::Tier;
use vetogate_sign::{Invalid, Refusal};
use vetogate_sys::FileError;
use vetogate_text::front_matter::Malformed;

pub(super) type Result<T, E = RecordError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Unknown(#[from] vetogate_effects::Unknown),
    #[error("{} is not in this project", .0.display())]
    OutsideProject(PathBuf),
    #[error("`{typed}`: {why}")]
    BadPattern { typed: String, why: String },
    #[error("git sees no change in {}: name the files", .0.display())]
    NoChanges(PathBuf),
    #[error("the decisions are kept in {0}, which is not there: clone or make it first")]
    NoFolder(String),
    #[error("HEAD is detached: switch to a branch, or name one with --branch")]
    DetachedHead,
    #[error("an override needs a reason")]
    NoReason,
    #[error("an override lasts at most {0:#}")]
    TooLong(SignedDuration),
    #[error("no name is free for the plan")]
    NoFreeName,
    #[error("the plan is not complete:{}", one_a_line(file, faults))]
    IncompletePlan { file: String, faults: Vec<Malformed> },
    #[error("{file}: {why}")]
    BadExpiry { file: String, why: String },
    #[error("at the tier `{tier}` a plan counts only in {folder}/")]
    OutsideFolder { tier: Tier, folder: String },
    #[error("no project named {0:?} on this machine shares these decisions")]
    UnknownRepository(String),
    #[error("no signed record is named {0:?}: see `vetogate decisions`")]
    UnknownRecord(String),
    #[error("{0} is no plan or override")]
    OpensNothing(String),
    #[error("the plan {name} {why}. Begin another with `vetogate plan new`")]
    VoidPlan { name: String, why: Void },
    #[error("{name} {why}")]
    CannotRevoke { name: String, why: Void },
    #[error("{0} has been ended already")]
    AlreadyEnded(String),
    #[error(transparent)]
    Requests(#[from] crate::Error),
    #[error(transparent)]
    Authority(#[from] AuthorityError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Time(#[from] jiff::Error),
}

fn one_a_line(file: &str, faults: &[Malformed]) -> String {
    faults.iter().map(|Malformed { line, why }| format!("\n{file}:{line}: {why}")).collect()
}

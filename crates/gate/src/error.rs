//! Why a call could not be judged. Each of these blocks it.

use std::path::PathBuf;

use vetogate_authority::StateError;
use vetogate_snapshots::SnapshotError;
use vetogate_sys::FileError;

#[derive(Debug, thiserror::Error)]
pub enum GateError {
    #[error("the working directory {} does not exist; work from one that does", .0.display())]
    NoDirectory(PathBuf),
    #[error("it reads a private file, and the host names no session by which to remember that")]
    NoSession,
    #[error("its arguments cannot be shown to a person: {0}")]
    Unshowable(serde_json::Error),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

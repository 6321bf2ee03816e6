use vetogate_sys::{FileError, GitError};

#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("the project could not be read in time")]
    TimedOut,
    #[error("the project has more than {0} files, dependencies apart")]
    TooManyFiles(usize),
    #[error("there is no snapshot {0}: `vetogate restore` lists them")]
    NoSuchSnapshot(u64),
    #[error("the project has changed since the list was made, so nothing was done: try again")]
    Outdated,
    #[error("no thread can be started: {0}")]
    NoThreads(#[from] rayon::ThreadPoolBuildError),
}

pub type Result<T> = std::result::Result<T, SnapshotError>;

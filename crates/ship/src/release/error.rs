//! Why an item cannot be frozen, shown or released.

use std::path::PathBuf;

use vetogate_sys::FileError;

use super::manifest::MOST_FILES;

pub type Result<T, E = ReleaseError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ReleaseError {
    #[error("{} is not in this project", .0.display())]
    OutsideProject(std::path::PathBuf),
    #[error("name one piece of work, and not the whole project")]
    WholeProject,
    #[error(transparent)]
    Requests(#[from] vetogate_requests::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("there is no file or folder at {}", .0.display())]
    Missing(PathBuf),
    #[error("{} holds no files", .0.display())]
    Empty(PathBuf),
    #[error("{} is a link or a device, whose contents cannot be signed: put a plain copy there", .0.display())]
    NotPlain(PathBuf),
    #[error("the name of {0:?} holds a character that cannot be shown: rename it")]
    OddName(PathBuf),
    #[error("{} holds more than {MOST_FILES} files", .0.display())]
    TooMany(PathBuf),
    #[error("{0} is larger than 64 MiB, which is too much to show")]
    TooLarge(String),
    #[error("the frozen copy of {0} is gone, or is no longer what was signed")]
    Altered(String),
}

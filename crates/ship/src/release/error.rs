//! Why an item cannot be frozen, shown or released.

use std::path::PathBuf;

use vetogate_sys::FileError;

use crate::review::{Review, ReviewError};

/// The most files that one item may hold.
pub(super) const MOST_FILES: usize = 500_000;

pub type Result<T, E = ReleaseError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ReleaseError {
    #[error("{} is not in this project", .0.display())]
    OutsideProject(PathBuf),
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
    #[error(transparent)]
    Review(#[from] ReviewError),
    #[error("{item} is refused: it holds text that must never appear.\n{review}")]
    BlockedText { item: String, review: Box<Review> },
    /// `typed` is the item's path for a command.
    #[error("{item} holds no text: use `vetogate submit {typed} --gate final`")]
    NoTextToSubmit { item: String, typed: String },
    #[error("the text gate comes first, and the text of {item} {why}")]
    TextGateFirst { item: String, why: String },
    #[error("the request ran out or was taken back: submit it again")]
    RequestEnded,
    #[error("{0} changed just now")]
    JustChanged(String),
    #[error("{0} holds no text")]
    NoText(String),
    #[error("nothing was produced: the text of {item} {why}")]
    NotApprovedForProduction { item: String, why: String },
    #[error(
        "nothing was produced: the command names {named}, which the approval of {item} does not \
         cover. Put both in one folder, and submit that."
    )]
    OtherDraft { item: String, named: String },
    #[error("no production has begun")]
    NotProducing,
}

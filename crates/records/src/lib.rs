//! The log, the accepted policy and other state on disk.

mod accepted;
mod digest;
pub mod files;
mod log;
mod places;
pub mod text;

pub use accepted::{
    Accepted, Broken, Caching, Compiled, Edits, FolderId, InForce, Registered, Registry, Repo,
    SourceFile, Sources, StateError,
};
pub use digest::{digest, hex};
pub use files::FileError;
pub use log::{Audit, Fault, Gate, Log, LogEntry, Logged, Status};
pub use places::{POLICY_FILE, Places, PlacesError};

//! The log, the accepted policy and other state on disk.

mod digest;
pub mod files;
mod log;
mod places;
pub mod text;

pub use digest::{digest, hex};
pub use files::FileError;
pub use log::{Audit, Fault, Gate, Log, LogEntry, Logged, Status};
pub use places::{POLICY_FILE, Places, PlacesError};

//! The log, the accepted policy and other state on disk.

mod accepted;
mod digest;
pub mod files;
mod log;
mod places;
pub mod text;

pub use accepted::{
    Accepted, Broken, CHAIN_FOLDER, Caching, Chain, Compiled, Edits, Files, FolderId, InForce,
    Link, PolicyVersion, Registered, Registry, Repo, SourceFile, Sources, StateError,
    policy_quorum, publish, signs_policy, trust,
};
pub use digest::{digest, hex};
pub use files::FileError;
pub use log::{Audit, Fault, Gate, Log, LogEntry, Logged, Status};
pub use places::{POLICY_FILE, Places, PlacesError};

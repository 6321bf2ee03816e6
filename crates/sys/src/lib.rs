//! What Vetogate needs of the operating system. No wait in here is endless.

pub mod child;
mod digest;
pub mod files;
mod git;
mod system;
mod version;

pub use digest::{Digest, Id, digest};
pub use files::FileError;
pub use git::git_in;
pub use hex::encode as hex;
pub use system::{POLICY_FILE, System, SystemError};
pub use version::Version;

//! Facts about the real disk and git, fetched when first asked for. They know of no session.

mod blob;
mod git;
mod index;
mod lossy;
mod machine;
mod query;
mod repository;
mod status;
#[cfg(test)]
mod tests;
mod trees;

pub(crate) use blob::blob_of;
pub use machine::DiskFacts;
pub(crate) use status::Committed;

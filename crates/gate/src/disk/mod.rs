//! Facts about the real disk and git, fetched when first asked for. They know of no session.

mod blob;
mod changes;
mod direct;
mod filtered;
mod git;
mod hidden;
mod in_the_way;
mod index;
mod listings;
mod lossy;
mod machine;
mod query;
mod reflog;
mod repository;
mod settings;
mod spelling;
mod status;
mod stopped;
#[cfg(test)]
mod tests;
mod trees;
mod work_trees;

pub(crate) use blob::blob_of;
pub(crate) use lossy::on_disk;
pub use machine::DiskFacts;
pub(crate) use status::Committed;

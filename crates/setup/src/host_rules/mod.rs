//! The hosts' own permission rules: checking them, and translating to and from ours.

pub mod export;
pub mod export_files;
pub mod import;
pub mod lint;
pub mod reading;

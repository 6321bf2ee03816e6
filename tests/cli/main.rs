//! The two executables, run as a user and a host run them. One module a topic.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod accepted;
mod explain;
mod hook;
mod log;
mod own_files;
mod support;

//! The two executables, run as a user and a host run them. One module a topic.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod accepted;
mod api;
mod approvals;
mod browser;
mod chain;
mod client;
mod clients;
#[allow(unused, reason = "the queue's tests use the rest")]
#[path = "../../crates/queue/tests/queue/database.rs"]
mod database;
mod explain;
mod fail_open;
mod fleet;
mod git;
mod hook;
mod inbox;
mod init;
mod labelled;
mod log;
mod mock;
mod notify;
mod own_files;
mod remote;
mod search;
mod signers;
mod signing;
mod support;
mod web;

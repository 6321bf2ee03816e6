//! The two executables, run as a user and a host run them. One module a topic.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod accepted;
mod api;
mod approvals;
mod browser;
mod chain;
mod client;
mod clients;
mod content;
#[allow(unused, reason = "the queue's tests use the rest")]
#[path = "../../crates/queue/tests/queue/database.rs"]
mod database;
mod doctor;
mod explain;
mod fail_open;
mod faults;
mod fleet;
mod git;
mod guides;
mod hardening;
mod hook;
mod host_rules;
mod inbox;
mod init;
mod labelled;
mod log;
mod manifests;
mod mock;
mod notify;
mod own_files;
mod packaging;
mod plans;
mod plugin;
mod proposals;
mod remote;
mod safe_files;
mod sandbox;
mod search;
mod shipping;
mod signers;
mod signing;
mod site;
mod support;
mod verify;
mod web;

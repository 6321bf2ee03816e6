//! A scratch machine, for tests that call the libraries in process.

#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod decisions;
mod files;
mod machine;
mod person;
mod requests;

use std::time::Duration;

pub use decisions::Answered;
pub use files::{DAMAGES, files_below, flip_bit_of};
pub use machine::Machine;
pub use person::{ADA, BOB, EVE, Person};
pub use requests::{RED_FILE, call, document, plan, push, question, release};

pub const SECOND: Duration = Duration::from_secs(1);
pub const HOUR: Duration = Duration::from_hours(1);
pub const DAY: Duration = Duration::from_hours(24);

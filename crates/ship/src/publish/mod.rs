//! `vetogate ship`: build, freeze, check, sign, deploy and confirm one release.
//!
//! Nothing here prints or prompts. That is left to the caller's [`Operator`].

mod choice;
mod deploy;
mod error;
mod operator;
mod programs;
mod signature;
mod steps;

pub use choice::ShipChoice;
pub use error::{CommandFailure, PublishError};
pub use operator::{Ending, Operator, PublishEvent, PublishOptions};
pub use steps::Publication;

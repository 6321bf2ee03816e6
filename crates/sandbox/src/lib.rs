//! Confines a program to what the policy gives it.
//!
//! A [`ProjectSurvey`] finds the protected paths of a project, [`Sandbox`] turns them into
//! [`AccessRules`] that name no platform, and bubblewrap or Seatbelt enforces those. A
//! [`Supervisor`] stays outside, and starts the broker that serves the hook inside.

mod broker;
mod build;
mod clients;
mod error;
mod history;
mod inside;
#[cfg(target_os = "linux")]
mod linux;
mod placeholders;
mod planned;
mod private_index;
mod rules;
pub mod seatbelt;
pub mod shell_prefix;
mod sockets;
mod supervisor;
mod survey;

pub use broker::serve as serve_broker;
pub use build::{Sandbox, SandboxInputs};
pub use error::Error;
pub use inside::{exec, forward_to_broker};
#[cfg(target_os = "linux")]
pub use linux::Confined;
pub use planned::PlannedPaths;
pub use rules::{Access, AccessRules};
#[cfg(not(target_os = "linux"))]
pub use seatbelt::Confined;
pub use supervisor::Supervisor;
pub use survey::ProjectSurvey;
#[cfg(target_os = "linux")]
pub use survey::watch::serve as watch;

//! Confines a program to what the policy gives it.
//!
//! A [`Survey`] finds the protected paths of a project, [`Layout`] turns them into a [`Plan`] that
//! names no platform, and bubblewrap or Seatbelt enforces that. A [`Supervisor`] stays outside, and
//! starts the broker that serves the hook inside.

mod broker;
mod clients;
mod error;
mod history;
mod inside;
mod layout;
#[cfg(target_os = "linux")]
mod linux;
mod placeholders;
mod plan;
pub mod private_index;
mod red;
pub mod seatbelt;
pub mod shell_prefix;
mod sockets;
mod supervisor;
mod survey;

pub use broker::serve as serve_broker;
pub use error::Error;
pub use inside::{exec, forward_to_broker};
pub use layout::{Layout, Occasion};
#[cfg(target_os = "linux")]
pub use linux::Confined;
pub use plan::{Access, Plan};
pub use red::Opening;
#[cfg(not(target_os = "linux"))]
pub use seatbelt::Confined;
pub use supervisor::Supervisor;
pub use survey::Survey;
#[cfg(target_os = "linux")]
pub use survey::watch::serve as watch;

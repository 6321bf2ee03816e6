//! Confines a program to what the policy gives it.
//!
//! A [`Survey`] finds the protected paths of a project, [`Layout`] turns them into a [`Plan`] that
//! names no platform, and bubblewrap or Seatbelt enforces that.

mod clients;
mod error;
mod history;
mod layout;
#[cfg(target_os = "linux")]
mod linux;
mod placeholders;
mod plan;
mod red;
pub mod seatbelt;
mod sockets;
mod survey;

pub use error::Error;
pub use layout::{Layout, Occasion};
#[cfg(target_os = "linux")]
pub use linux::Confined;
pub use plan::{Access, Plan};
pub use red::Opening;
#[cfg(not(target_os = "linux"))]
pub use seatbelt::Confined;
pub use survey::Survey;
#[cfg(target_os = "linux")]
pub use survey::watch::serve as watch;

//! When snapshots are taken, and what is said about them.
//!
//! A snapshot that fails blocks no call, unless a signed request promised it.

mod at_risk;
mod calls;
mod notice;
mod open_turn;
mod ticker;
mod turns;

pub(crate) use at_risk::AtRisk;
pub(crate) use open_turn::OpenTurn;
pub use ticker::keep_saving;

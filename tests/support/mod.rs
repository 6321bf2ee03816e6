//! What the tests of the executables, and the benchmarks, are built from.

pub mod agent;
pub mod approvals;
pub mod browser;
pub mod files;
pub mod github;
pub mod mock;
mod seeds;
pub mod servers;
pub mod session;
pub mod shipping;
pub mod terminal;
mod world;

pub use seeds::seeds;
pub use world::{Answer, HOOK, Ran, VETOGATE, World, run};

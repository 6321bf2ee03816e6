//! From a policy and this machine to a sandbox's access rules.

mod builder;
mod hosts;
mod inputs;
mod machine;
mod project;
mod sandbox;

pub use builder::SandboxInputs;
pub use sandbox::Sandbox;

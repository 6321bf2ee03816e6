//! Keeps each agent in its job: manifests, the private tier and fan-out.

pub(crate) mod comparison;
pub(crate) mod patterns;
mod rights;
mod standing;

pub use rights::Rights;
pub(crate) use standing::Standing;

//! Finds the protected paths of a project.

mod current;
mod walk;
#[cfg(target_os = "linux")]
pub(crate) mod watch;

pub(crate) use current::boundaries;
pub use walk::ProjectSurvey;
pub(crate) use walk::{Boundaries, Boundary, FileKind};

//! Which policy files are being accepted.

use std::path::{Path, PathBuf};

use vetogate_sys::files;

use crate::ProjectPolicy;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AcceptTarget<'a> {
    /// The project with this root, together with the user's files.
    Project(&'a Path),
    /// The user's files alone, which then guard everything outside projects.
    User,
}

impl<'a> AcceptTarget<'a> {
    pub fn of(project: &'a ProjectPolicy) -> Self {
        project.root.as_deref().map_or(Self::User, Self::Project)
    }

    pub(super) fn root(self) -> Option<PathBuf> {
        match self {
            Self::Project(root) => Some(files::resolved(root)),
            Self::User => None,
        }
    }
}

//! The folder that `doctor` and `health` look at.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vetogate_authority::{ProjectPolicy, project_at, project_root};
use vetogate_sys::System;

use crate::paths::short;

/// The folder that is being looked at, and what guards it.
pub struct CheckedFolder {
    pub system: System,
    pub here: PathBuf,
    pub root: Option<PathBuf>,
    /// `None` until a policy is accepted for it.
    pub project: Option<ProjectPolicy>,
}

impl CheckedFolder {
    pub fn at(folder: Option<PathBuf>) -> Result<Self> {
        let system = System::from_env()?;
        ensure!(vetogate_broker::socket(&system).is_none(), "run this outside the sandbox");
        let folder = folder.unwrap_or_else(|| ".".into());
        let here = folder.canonicalize();
        let here = here.with_context(|| format!("cannot find the folder {}", folder.display()))?;
        let project = project_at(&system, &here)?;
        let accepted = project.as_ref().and_then(|project| project.root.clone());
        Ok(Self { root: accepted.or_else(|| project_root(&system, &here)), system, here, project })
    }

    /// Where an agent would start.
    pub fn folder(&self) -> &Path {
        self.root.as_deref().unwrap_or(&self.here)
    }

    /// Whether the hook has anything to say here.
    pub fn is_guarded(&self) -> bool {
        self.root.is_some() || self.project.is_some()
    }

    pub fn name(&self, path: &Path) -> String {
        short(path, self.root.as_deref(), &self.system)
    }
}

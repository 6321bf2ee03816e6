//! The `ship` section, compiled.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Somewhere to publish to. Paths start at the project's root.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShipTarget {
    pub name: String,
    pub build: Option<String>,
    pub artifact: Option<String>,
    pub deploy: Option<String>,
    pub url: Option<String>,
    pub wait: Option<Duration>,
    /// Those that the commands name, and those that are listed.
    pub scripts: Vec<String>,
    pub variables: Vec<String>,
    /// Command patterns that stand for the deploy.
    pub(crate) deploys: Vec<String>,
}

pub type Section = Vec<ShipTarget>;

//! The answers given so far. Whether a step is done is found out afresh on each run.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vetogate_sys::{Id, System, Version, files};

#[derive(Default, Serialize, Deserialize)]
pub struct PhoneSetup {
    version: Version,
    pub listen: Option<SocketAddr>,
    /// The address of the user's own proxy. Tailscale is asked for its own each time.
    pub public_url: Option<String>,
    pub no_service: bool,
    pub no_notifications: bool,
    /// The test that has not been answered yet, so that a second run does not file another.
    pub test: Option<Id>,
}

impl PhoneSetup {
    pub fn load(system: &System) -> Result<Self> {
        Ok(files::load_json(&path(system))?.unwrap_or_default())
    }

    pub fn save(&self, system: &System) -> Result<()> {
        Ok(files::store_json(&path(system), self)?)
    }
}

fn path(system: &System) -> PathBuf {
    system.state.phone()
}

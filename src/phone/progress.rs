//! The answers given so far. Whether a step is done is found out afresh on each run.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vetogate_sys::{Id, Places, Version, files};

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    version: Version,
    pub listen: Option<SocketAddr>,
    /// The address of the user's own proxy. Tailscale is asked for its own each time.
    pub public_url: Option<String>,
    pub no_service: bool,
    pub no_notifications: bool,
    /// The test that has not been answered yet, so that a second run does not file another.
    pub test: Option<Id>,
}

impl Progress {
    pub fn load(places: &Places) -> Result<Self> {
        Ok(files::load_json(&path(places))?.unwrap_or_default())
    }

    pub fn save(&self, places: &Places) -> Result<()> {
        Ok(files::store_json(&path(places), self)?)
    }
}

fn path(places: &Places) -> PathBuf {
    places.state.join("phone.json")
}

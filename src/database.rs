//! The option that says where a server's queue is.

use vetogate_queue::Location;
use vetogate_sys::System;

#[derive(clap::Args)]
pub struct Database {
    /// A postgres:// address, for a queue that several servers share
    #[arg(long = "database", value_name = "URL", global = true)]
    #[arg(env = "VETOGATE_DATABASE", hide_env_values = true)]
    url: Option<String>,
}

impl Database {
    pub fn location(&self, system: &System) -> Location {
        self.url.clone().map_or_else(|| Location::Sqlite(system.state.queue()), Location::Postgres)
    }
}

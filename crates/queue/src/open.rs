//! Finding and connecting to the database.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::io::ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use vetogate_sys::Clock;

use crate::queue::Dialect;
use crate::{Error, Queue, Result};

/// It has no `Debug`, since an address may hold a password.
#[derive(Clone)]
pub enum Location {
    /// A file, which is made with its folder if need be.
    Sqlite(PathBuf),
    /// A `postgres://` address.
    Postgres(String),
}

impl Queue {
    /// Connects, and brings the tables up to date.
    pub async fn open(location: &Location, clock: &Clock) -> Result<Self> {
        Self::connect(location, clock.clone()).await.map_err(|error| match (error, location) {
            (Error::Corrupt(why), Location::Sqlite(path)) => {
                Error::Corrupt(format!("{}: {why}", path.display()))
            }
            (error, _) => error,
        })
    }

    async fn connect(location: &Location, clock: Clock) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (dialect, url, connections) = match location {
            Location::Sqlite(path) => {
                let failed = |error: io::Error| {
                    let why = format!("{}: {error}", path.display());
                    match error.kind() {
                        ReadOnlyFilesystem | StorageFull | QuotaExceeded => Error::Disk(why),
                        _ => Error::Open(why),
                    }
                };
                (Dialect::Sqlite, private_file_url(path).map_err(failed)?, 4)
            }
            Location::Postgres(url) => match url.split_once("://") {
                Some(("postgres" | "postgresql", _)) => (Dialect::Postgres, url.clone(), 10),
                _ => return Err(Error::Open("its address must start with postgres://".into())),
            },
        };
        let options = AnyPoolOptions::new().acquire_timeout(Duration::from_secs(10));
        let pool = options.clone().max_connections(connections).connect(&url).await?;
        let writer = options.max_connections(1).connect_lazy(&url)?;
        let queue = Self {
            pool,
            writer,
            clock,
            last_number: 0,
            dialect,
            feed: Arc::default(),
            leases: Arc::default(),
        };
        queue.migrate().await?;
        Ok(queue)
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Waits for work under way, then disconnects. Nothing is lost without it.
    pub async fn close(&self) {
        self.writer.close().await;
        self.pool.close().await;
    }
}

/// Requests quote commands and files, so only the user may read them. SQLite gives its side
/// files the mode of this one.
fn private_file_url(path: &Path) -> io::Result<String> {
    // Closing a file drops every lock that this process holds on it, so no thread may connect
    // while another has it open here.
    static CREATING: Mutex<()> = Mutex::new(());
    let _creating = CREATING.lock();

    let path = std::path::absolute(path)?;
    DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(&path))?;
    match File::options().write(true).create_new(true).mode(0o600).open(&path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        Err(_) if path.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Err(_) => fs::set_permissions(&path, Permissions::from_mode(0o600))?,
        Ok(_) => {}
    }
    let escaped = path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02X}"));
    Ok(format!("sqlite:{}", escaped.collect::<String>()))
}

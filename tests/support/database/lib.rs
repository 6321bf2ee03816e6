//! A scratch database of either kind.

#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use sqlx::{AnyConnection, Connection, Executor};
use tempfile::TempDir;
use vetogate_queue::{Location, Queue};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// Makes two tests of each `async fn name(&Database)`.
#[macro_export]
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test(flavor = "multi_thread")]
            async fn sqlite() {
                super::$name(&$crate::Database::sqlite()).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL"]
            async fn postgres() {
                super::$name(&$crate::Database::postgres()).await;
            }
        }
    )*};
}

pub struct Database {
    pub location: Location,
    server: Option<Child>,
    pub folder: TempDir,
}

impl Database {
    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { location: Location::Sqlite(folder.path().join("queue")), server: None, folder }
    }

    /// A server of its own, which listens only on a socket in the scratch folder.
    pub fn postgres() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path();
        let mut initdb = server_program("initdb", path);
        initdb.args(["-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]);
        let made = initdb.output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));

        let mut server = server_program("postgres", path);
        server.args(["-D", "data", "-p", "5432", "-h", "", "-k"]).arg(path);
        let mut server = server.stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.any(|line| line.contains("ready to accept connections")));
        std::thread::spawn(|| log.count());
        let url = format!("postgres://test@localhost:5432/postgres?host={}", path.display());
        Self { location: Location::Postgres(url), server: Some(server), folder }
    }

    pub async fn open(&self) -> Queue {
        Queue::open(&self.location, &vetogate_sys::Clock::real()).await.unwrap()
    }

    pub fn address(&self) -> String {
        match &self.location {
            Location::Sqlite(path) => format!("sqlite:{}", path.display()),
            Location::Postgres(url) => url.clone(),
        }
    }

    /// Runs SQL behind the queue's back. A transaction that it begins lasts as long as the result.
    pub async fn execute(&self, sql: &'static str) -> AnyConnection {
        let mut connection = AnyConnection::connect(&self.address()).await.unwrap();
        connection.execute(sql).await.unwrap();
        connection
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            kill_process(Pid::from_child(server), Signal::QUIT).unwrap();
            server.wait().unwrap();
        }
    }
}

/// Debian keeps the server's programs off the path.
fn server_program(name: &str, folder: &Path) -> Command {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let installed = versions.map(|it| it.path().join("bin").join(name)).filter(|it| it.exists());
    let mut command = Command::new(installed.max().unwrap_or_else(|| PathBuf::from(name)));
    command.current_dir(folder).env("LC_ALL", "C");
    if geteuid().is_root() {
        chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

//! Migrations, and the one lock that every writer takes.

use std::time::{Duration, Instant};

use sqlx::{Any, Executor, Transaction, query, query_scalar};

use crate::queue::Dialect;
use crate::{Error, Queue, Result};

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/1-requests.sql"),
    include_str!("../migrations/2-relay.sql"),
    include_str!("../migrations/3-pairings.sql"),
    include_str!("../migrations/4-vetoes.sql"),
];
const VERSION: i64 = MIGRATIONS.len() as i64;
const READ_VERSION: &str = "SELECT COALESCE(MAX(version), 0) FROM migrations";

/// The lock's key is "vetogate" in ASCII. A server that hangs loses the lock.
const POSTGRES_LOCK: &str = "
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '5s';
    SET LOCAL idle_in_transaction_session_timeout = '30s';
    DO 'BEGIN PERFORM pg_advisory_xact_lock(8531353090947904613); END'";

/// As long as SQLite itself waits for a lock.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

impl Queue {
    /// Another server may have upgraded the tables since they were opened, so this checks again.
    pub(crate) async fn write(&self) -> Result<Transaction<'static, Any>> {
        let mut transaction = self.lock().await?;
        known(query_scalar(READ_VERSION).fetch_one(&mut *transaction).await?)?;
        Ok(transaction)
    }

    /// Serializes writers. So request numbers have no gaps, what a transaction has checked stays
    /// true until it commits, and changes become visible in order, which a SQL sequence would not
    /// promise.
    async fn lock(&self) -> Result<Transaction<'static, Any>> {
        let mut transaction = match self.dialect {
            Dialect::Sqlite => return Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?),
            Dialect::Postgres => self.writer.begin().await?,
        };
        transaction.execute(POSTGRES_LOCK).await?;
        Ok(transaction)
    }

    pub(crate) async fn migrate(&self) -> Result<()> {
        match query_scalar(READ_VERSION).fetch_one(&self.pool).await.map_err(Error::from) {
            Ok(version) if known(version)? == VERSION => return Ok(()),
            // A new database has no such table. Any other fault shows again below.
            Ok(_) | Err(Error::Database(_)) => {}
            Err(error) => return Err(error),
        }
        if self.dialect == Dialect::Sqlite {
            self.use_write_ahead_log().await?;
        }
        let mut transaction = self.lock().await?;
        transaction
            .execute("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
            .await?;
        let found = known(query_scalar(READ_VERSION).fetch_one(&mut *transaction).await?)?;
        for (version, migration) in (1..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
            transaction.execute(*migration).await?;
            let applied = query("INSERT INTO migrations VALUES ($1)").bind::<i64>(version);
            applied.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Moves what is committed from SQLite's side file into the main one, so that it does not
    /// depend on both. If readers are in the way, SQLite does that later.
    pub(crate) async fn checkpoint(&self) {
        if self.dialect == Dialect::Sqlite {
            let _ = self.writer.execute("PRAGMA wal_checkpoint(FULL)").await;
        }
    }

    /// Lets readers run beside a writer. SQLite does not wait for the lock that this switch needs.
    async fn use_write_ahead_log(&self) -> Result<()> {
        let start = Instant::now();
        loop {
            match self.pool.execute("PRAGMA journal_mode = WAL").await.map_err(Error::from) {
                Err(Error::Locked) if start.elapsed() < LOCK_TIMEOUT => {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                }
                result => return result.map(drop),
            }
        }
    }
}

fn known(version: i64) -> Result<i64> {
    if version > VERSION { Err(Error::Newer(version)) } else { Ok(version) }
}

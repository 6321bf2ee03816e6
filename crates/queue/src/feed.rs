//! What changed since a cursor. However many wait on one queue, a single task polls for them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, query_as, query_scalar};
use tokio::sync::{Mutex, broadcast};

use crate::{Queue, Result};

const POLL: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_millis(250);
const BATCH: u16 = 1024;

/// A place in the queue's history. The default is its beginning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cursor(pub i64);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Changes {
    /// Requests that were filed, signed or newly awaited, once for each change and in order.
    /// Time running out, for a request or for its waiter, is no change.
    pub numbers: Vec<u64>,
    /// Where to go on from.
    pub cursor: Cursor,
}

/// Holds a sender while the polling task runs.
pub(crate) type Feed = Mutex<Option<broadcast::Sender<u64>>>;

/// Returns the change's position. The caller holds the writers' lock.
pub(crate) async fn announce(connection: &mut AnyConnection, number: i64) -> Result<i64> {
    let insert = "INSERT INTO changes (position, number)
                  SELECT COALESCE(MAX(position), 0) + 1, $1 FROM changes RETURNING position";
    Ok(query_scalar(insert).bind(number).fetch_one(connection).await?)
}

impl Queue {
    /// The present. Take it before listing, and no change is missed.
    pub async fn cursor(&self) -> Result<Cursor> {
        let last = query_scalar("SELECT COALESCE(MAX(position), 0) FROM changes");
        Ok(Cursor(last.fetch_one(&self.pool).await?))
    }

    /// The next changes after `cursor`. If there are none yet, waits for up to `patience`.
    pub async fn changes(&self, cursor: Cursor, patience: Duration) -> Result<Changes> {
        let mut news = self.subscribe().await?;
        let start = tokio::time::Instant::now();
        loop {
            let changes = self.changes_after(cursor).await?;
            let left = patience.saturating_sub(start.elapsed());
            if !changes.numbers.is_empty() || left.is_zero() {
                return Ok(changes);
            }
            // News, missed news and the time running out all call for another look.
            let _ = tokio::time::timeout(left, news.recv()).await;
        }
    }

    async fn changes_after(&self, cursor: Cursor) -> Result<Changes> {
        let rows: Vec<(i64, i64)> = query_as(
            "SELECT position, number FROM changes WHERE position > $1 ORDER BY position LIMIT $2",
        )
        .bind(cursor.0)
        .bind(i64::from(BATCH))
        .fetch_all(&self.pool)
        .await?;
        Ok(Changes {
            cursor: rows.last().map_or(cursor, |(position, _)| Cursor(*position)),
            numbers: rows.iter().map(|(_, number)| number.cast_unsigned()).collect(),
        })
    }

    /// Receives the number of every request that changes from now on.
    pub(crate) async fn subscribe(&self) -> Result<broadcast::Receiver<u64>> {
        let mut feed = self.feed.lock().await;
        if let Some(sender) = &*feed {
            return Ok(sender.subscribe());
        }
        let cursor = self.cursor().await?;
        let (sender, receiver) = broadcast::channel(4 * usize::from(BATCH));
        *feed = Some(sender);
        tokio::spawn(self.clone().poll(cursor));
        Ok(receiver)
    }

    async fn poll(self, mut cursor: Cursor) {
        let mut pause = POLL;
        loop {
            tokio::time::sleep(pause).await;
            let changes = self.changes_after(cursor).await;
            let mut feed = self.feed.lock().await;
            feed.take_if(|sender| sender.receiver_count() == 0);
            let Some(sender) = &*feed else { return };
            // A lasting fault reaches each waiter through its own next query.
            pause = if changes.is_ok() { POLL } else { RETRY };
            if let Ok(changes) = changes {
                cursor = changes.cursor;
                changes.numbers.into_iter().for_each(|number| drop(sender.send(number)));
            }
        }
    }
}

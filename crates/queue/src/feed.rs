//! What changed since a cursor. However many wait on one queue, a single task polls for them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, query_as, query_scalar};
use tokio::sync::watch;

use crate::queue::Topic;
use crate::{Queue, Result};

const POLL: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_millis(250);
const BATCH: u16 = 1024;

/// A place in the queue's history. The default is its beginning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cursor(pub i64);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Changes {
    /// Requests that were filed, signed or newly awaited, once for each change and in order. The
    /// expiry of a request or of a lease is not reported.
    pub numbers: Vec<u64>,
    /// Where to go on from.
    pub cursor: Cursor,
}

/// Returns the change's position. The caller holds the writers' lock.
pub(crate) async fn announce(connection: &mut AnyConnection, number: i64) -> Result<i64> {
    let insert = "INSERT INTO changes (position, number)
                  SELECT COALESCE(MAX(position), 0) + 1, $1 FROM changes RETURNING position";
    Ok(query_scalar(insert).bind(number).fetch_one(connection).await?)
}

impl Queue {
    /// The current position. Take it before listing, and no change is missed.
    pub async fn cursor(&self) -> Result<Cursor> {
        let last = query_scalar("SELECT COALESCE(MAX(position), 0) FROM changes");
        Ok(Cursor(last.fetch_one(&self.pool).await?))
    }

    /// The next changes after `cursor`. If there are none yet, waits for up to `timeout`.
    pub async fn changes(&self, cursor: Cursor, timeout: Duration) -> Result<Changes> {
        let mut news = self.subscribe(Topic::All).await?;
        let start = tokio::time::Instant::now();
        loop {
            let changes = self.changes_after(cursor).await?;
            let left = timeout.saturating_sub(start.elapsed());
            if !changes.numbers.is_empty() || left.is_zero() {
                return Ok(changes);
            }
            let _ = tokio::time::timeout(left, news.changed()).await;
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

    /// The receiver is woken by every later change to the topic.
    pub(crate) async fn subscribe(&self, topic: Topic) -> Result<watch::Receiver<()>> {
        let mut feed = self.feed.lock().await;
        if feed.is_none() {
            tokio::spawn(self.clone().poll(self.cursor().await?));
        }
        Ok(feed.get_or_insert_default().entry(topic).or_default().subscribe())
    }

    async fn poll(self, mut cursor: Cursor) {
        let mut pause = POLL;
        loop {
            tokio::time::sleep(pause).await;
            let changes = self.changes_after(cursor).await;
            let mut feed = self.feed.lock().await;
            feed.take_if(|topics| {
                topics.retain(|_, sender| !sender.is_closed());
                topics.is_empty()
            });
            let Some(topics) = &*feed else { return };
            // No error is passed on: if it lasts, each waiter meets it in its own next query.
            pause = if changes.is_ok() { POLL } else { RETRY };
            let Ok(changes) = changes else { continue };
            cursor = changes.cursor;
            let changed = changes.numbers.into_iter().flat_map(|it| [Topic::One(it), Topic::All]);
            changed.filter_map(|topic| topics.get(&topic)).for_each(|it| it.send_replace(()));
        }
    }
}

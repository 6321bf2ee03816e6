//! Which requests each notification channel has announced. A lease keeps two servers from
//! announcing the same one.

use std::time::Duration;

use sqlx::{query, query_as, query_scalar};

use crate::{Queue, Result, columns};

/// Why a channel's last messages did not go out.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct ChannelFailure {
    pub why: String,
    pub attempts: u32,
}

const UNNOTIFIED: &str = "
    SELECT number FROM waiting WHERE expires > $1
    AND number > COALESCE((SELECT told_through FROM channels WHERE channel = $2), 0)
    AND $1 >= COALESCE((SELECT quiet_until FROM channels WHERE channel = $2), 0)
    ORDER BY number";

impl Queue {
    /// The waiting requests that the channel has not announced. Empty during a lease or a back-off.
    pub async fn unnotified(&self, channel: &str) -> Result<Vec<u64>> {
        let unnotified =
            query_scalar(UNNOTIFIED).bind(self.clock.now().as_millisecond()).bind(channel);
        Ok(unnotified.fetch_all(&self.pool).await?.into_iter().map(i64::cast_unsigned).collect())
    }

    /// Like [`Queue::unnotified`], and keeps other servers off the channel for up to `lease`.
    /// Follow it with [`Queue::notified`] or [`Queue::notify_failed`].
    pub async fn claim_unnotified(&self, channel: &str, lease: Duration) -> Result<Vec<u64>> {
        let mut transaction = self.write().await?;
        let unnotified =
            query_scalar(UNNOTIFIED).bind(self.clock.now().as_millisecond()).bind(channel);
        let unnotified: Vec<i64> = unnotified.fetch_all(&mut *transaction).await?;
        if !unnotified.is_empty() {
            let claim = "INSERT INTO channels VALUES ($1, 0, $2, 0, '')
                         ON CONFLICT (channel) DO UPDATE SET quiet_until = $2";
            query(claim)
                .bind(channel)
                .bind(self.clock.after(lease).as_millisecond())
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await?;
        Ok(unnotified.into_iter().map(i64::cast_unsigned).collect())
    }

    /// Marks the requests up to `through` as announced, and pauses the channel for `quiet`.
    pub async fn notified(&self, channel: &str, through: u64, quiet: Duration) -> Result<()> {
        let mut transaction = self.write().await?;
        query(
            "UPDATE channels SET told_through = $1, quiet_until = $2, failures = 0, failure = ''
             WHERE channel = $3 AND told_through < $1",
        )
        .bind(columns::number(through))
        .bind(self.clock.after(quiet).as_millisecond())
        .bind(channel)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn notify_failed(&self, channel: &str, why: &str, retry: Duration) -> Result<()> {
        let mut transaction = self.write().await?;
        query(
            "UPDATE channels SET quiet_until = $1, failures = failures + 1, failure = $2
             WHERE channel = $3",
        )
        .bind(self.clock.after(retry).as_millisecond())
        .bind(columns::text(why))
        .bind(channel)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn failure(&self, channel: &str) -> Result<Option<ChannelFailure>> {
        let failing = "SELECT failure, failures FROM channels WHERE channel = $1 AND failures > 0";
        let row = query_as::<_, (String, i64)>(failing).bind(channel);
        let row = row.fetch_optional(&self.pool).await?;
        Ok(row.map(|(why, count)| ChannelFailure {
            why,
            attempts: count.try_into().unwrap_or(u32::MAX),
        }))
    }
}

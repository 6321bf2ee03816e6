//! Waiting for a decision, and letting inboxes know that someone does.

use std::time::Duration;

use sqlx::{query, query_scalar};
use tokio::time::Instant;
use vetogate_sign::RequestState;

use crate::queue::Topic;
use crate::{Queue, Request, Result, columns, feed};

/// A request stops showing as awaited this long after its waiter is killed.
const LEASE: Duration = Duration::from_secs(30);
const RENEWAL: Duration = Duration::from_secs(20);
const BETWEEN_WRITES: Duration = Duration::from_millis(100);

impl Queue {
    /// Returns the request once it is decided or expired, or as it is when `timeout` runs out.
    /// Meanwhile it shows as awaited.
    pub async fn wait(&self, number: u64, timeout: Duration) -> Result<Request> {
        let start = Instant::now();
        let mut news = self.subscribe(Topic::One(number)).await?;
        let mut renewed: Option<Instant> = None;
        loop {
            let request = self.get(number).await?;
            let left = timeout.saturating_sub(start.elapsed());
            if request.state != RequestState::Waiting || left.is_zero() {
                return Ok(request);
            }
            if !request.awaited || renewed.is_none_or(|time| time.elapsed() >= RENEWAL) {
                self.lease(number, left.min(LEASE));
                renewed = Some(Instant::now());
            }
            let to_renewal = RENEWAL.saturating_sub(renewed.unwrap_or(start).elapsed());
            let to_expiry = self.clock.now().duration_until(request.expires).try_into();
            let pause = left.min(to_renewal).min(to_expiry.unwrap_or_default());
            // A server has thousands of waiters, and a request can be large.
            drop(request);
            let _ = tokio::time::timeout(pause, news.changed()).await;
        }
    }

    /// Marks the request as awaited for this long. Leases are written in batches in the background,
    /// so that thousands of waiters do not hold up decisions.
    fn lease(&self, number: u64, length: Duration) {
        let mut wanted = self.leases.wanted();
        if wanted.is_empty() {
            tokio::spawn(self.clone().write_leases());
        }
        wanted.push((columns::number(number), self.clock.after(length).as_millisecond()));
    }

    async fn write_leases(self) {
        let _turn = self.leases.turn.lock().await;
        let wanted = std::mem::take(&mut *self.leases.wanted());
        // A lost lease only hides its waiter until the next renewal.
        let _ = self.extend(wanted).await;
        tokio::time::sleep(BETWEEN_WRITES).await;
    }

    /// With several waiters, the lease that ends last is kept.
    async fn extend(&self, leases: Vec<(i64, i64)>) -> Result<()> {
        let mut transaction = self.write().await?;
        let now = self.clock.now().as_millisecond();
        for (number, until) in leases {
            let held =
                query_scalar::<_, i64>("SELECT awaited_until FROM waiting WHERE number = $1");
            let held = held.bind(number).fetch_optional(&mut *transaction).await?;
            let Some(held) = held.filter(|held| *held < until) else { continue };
            let extend = query("UPDATE waiting SET awaited_until = $1 WHERE number = $2");
            extend.bind(until).bind(number).execute(&mut *transaction).await?;
            if held <= now {
                feed::announce(&mut transaction, number).await?;
            }
        }
        Ok(transaction.commit().await?)
    }
}

//! Pairing links, which pass a new passkey from the server that the browser reached to the
//! terminal.

use jiff::Timestamp;
use sqlx::{query, query_scalar};

use crate::{Queue, Result, columns};

impl Queue {
    pub async fn invite(&self, id: &str, name: &str, expires: Timestamp) -> Result<()> {
        let mut transaction = self.write().await?;
        let over = query("DELETE FROM pairings WHERE expires <= $1")
            .bind(self.clock.now().as_millisecond());
        over.execute(&mut *transaction).await?;
        query("INSERT INTO pairings (id, name, expires) VALUES ($1, $2, $3)")
            .bind(id)
            .bind(columns::text(name))
            .bind(expires.as_millisecond())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// The name on the invitation, if it is neither used nor expired.
    pub async fn invited(&self, id: &str) -> Result<Option<String>> {
        let open = "SELECT name FROM pairings WHERE id = $1 AND expires > $2 AND offer IS NULL";
        Ok(query_scalar(open)
            .bind(id)
            .bind(self.clock.now().as_millisecond())
            .fetch_optional(&self.pool)
            .await?)
    }

    /// Answers the invitation with a key. Returns false if it is already used or has expired.
    pub async fn offer(&self, id: &str, offer: &str) -> Result<bool> {
        let mut transaction = self.write().await?;
        let take =
            "UPDATE pairings SET offer = $3 WHERE id = $1 AND expires > $2 AND offer IS NULL";
        let taken = query(take)
            .bind(id)
            .bind(self.clock.now().as_millisecond())
            .bind(offer)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(taken.rows_affected() == 1)
    }

    pub async fn offered(&self, id: &str) -> Result<Option<String>> {
        let taken = "SELECT offer FROM pairings WHERE id = $1 AND offer IS NOT NULL";
        Ok(query_scalar(taken).bind(id).fetch_optional(&self.pool).await?)
    }
}

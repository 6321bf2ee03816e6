//! Filing a request.

use jiff::Timestamp;
use serde_json::json;
use sqlx::{AnyConnection, query, query_scalar};
use vetogate_sign::{RequestBody, RequestState};

use crate::{Error, Queue, Result, Token, columns, feed, read, tokens};

const MOST_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Filed {
    pub number: u64,
    /// False if the same request was already waiting, so nobody need be told again.
    pub is_new: bool,
}

impl Queue {
    /// Files a request that can be decided until `expires`, unless the same one is waiting.
    pub async fn file(&self, shown: &RequestBody, expires: Timestamp) -> Result<Filed> {
        self.file_as(None, shown, expires).await
    }

    /// Files a token's request. It is never merged with an equal one that someone else filed.
    pub async fn submit(
        &self,
        token: &Token,
        shown: &RequestBody,
        expires: Timestamp,
    ) -> Result<Filed> {
        self.file_as(Some(token), shown, expires).await
    }

    pub async fn is_empty(&self) -> Result<bool> {
        let first = query_scalar::<_, i64>("SELECT number FROM requests LIMIT 1");
        Ok(first.fetch_optional(&self.pool).await?.is_none())
    }

    /// Has an empty queue begin its numbers after this one.
    pub fn number_after(&mut self, number: u64) {
        self.last_number = columns::number(number);
    }

    async fn file_as(
        &self,
        token: Option<&Token>,
        shown: &RequestBody,
        expires: Timestamp,
    ) -> Result<Filed> {
        let (text, words) = stored_forms(shown)?;
        let digest = format!("{}{}", shown.digest(), token.map_or("", |token| &token.digest));
        let mut transaction = self.write().await?;
        if let Some(number) = duplicate(&mut transaction, shown, &digest, self.clock.now()).await? {
            return Ok(Filed { number, is_new: false });
        }
        let now = self.clock.now().as_millisecond();
        query("DELETE FROM waiting WHERE expires <= $1 OR digest = $2")
            .bind(now)
            .bind(&digest)
            .execute(&mut *transaction)
            .await?;
        let number: i64 = query_scalar(
            "INSERT INTO requests (number, filed, expires, project, kind, session, words, shown)
             SELECT COALESCE(MAX(number), $8) + 1, $1, $2, $3, $4, $5, $6, $7 FROM requests
             RETURNING number",
        )
        .bind(now)
        .bind(expires.as_millisecond())
        .bind(columns::text(&shown.project))
        .bind(shown.content.kind().to_string())
        .bind(columns::text(shown.session.as_deref().unwrap_or_default()))
        .bind(words)
        .bind(text)
        .bind(self.last_number)
        .fetch_one(&mut *transaction)
        .await?;
        query(
            "INSERT INTO waiting (number, digest, expires, awaited_until) VALUES ($1, $2, $3, 0)",
        )
        .bind(number)
        .bind(&digest)
        .bind(expires.as_millisecond())
        .execute(&mut *transaction)
        .await?;
        if let Some(token) = token {
            tokens::own(&mut transaction, token, number).await?;
        }
        feed::announce(&mut transaction, number).await?;
        transaction.commit().await?;
        Ok(Filed { number: number.cast_unsigned(), is_new: true })
    }
}

/// The request as JSON, and the words to search it by.
fn stored_forms(shown: &RequestBody) -> Result<(String, String)> {
    let value = json!(shown);
    let text = value.to_string();
    if text.len() > MOST_BYTES {
        return Err(Error::Invalid("it is larger than 16 MiB".to_owned()));
    }
    // serde_json reads less deeply than it writes, so check that this can be read back.
    serde_json::from_str::<RequestBody>(&text)
        .map_err(|error| Error::Invalid(error.to_string()))?;
    let mut words = String::new();
    columns::strings_in(&value, &mut words);
    Ok((text, columns::searchable(&words)))
}

/// The waiting request with the same body. The digest only finds it; the bodies are compared.
async fn duplicate(
    connection: &mut AnyConnection,
    shown: &RequestBody,
    digest: &str,
    now: Timestamp,
) -> Result<Option<u64>> {
    let located = query_scalar::<_, i64>("SELECT number FROM waiting WHERE digest = $1");
    let Some(number) = located.bind(digest).fetch_optional(&mut *connection).await? else {
        return Ok(None);
    };
    match read::one(connection, number.cast_unsigned(), now).await {
        Ok(found) if found.state == RequestState::Waiting && found.shown == *shown => {
            Ok(Some(found.number))
        }
        Ok(_) | Err(Error::Unreadable { .. }) => Ok(None),
        Err(error) => Err(error),
    }
}

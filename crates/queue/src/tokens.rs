//! Tokens, with which an agent on another machine files its requests and awaits them.

use jiff::Timestamp;
use serde::Serialize;
use sqlx::{AnyConnection, query, query_as, query_scalar};
use vetogate_sys::{Digest, Id};

use crate::{Error, Queue, Result, columns};

/// How many of one token's requests may wait at once.
const MOST_WAITING: i64 = 2500;

#[derive(Debug, Clone, Serialize)]
pub struct Token {
    /// The hash of the secret, which itself is not stored. With 256 random bits, a fast hash is
    /// enough.
    #[serde(skip)]
    pub digest: String,
    pub name: String,
    /// The only project that it may file for.
    pub project: String,
    pub created: Timestamp,
    pub revoked: Option<Timestamp>,
}

type Row = (String, String, String, i64, Option<i64>);

impl Queue {
    /// Returns the secret. The project must be hosted.
    pub async fn create_token(&self, name: &str, project: &str) -> Result<String> {
        let random = || Id::random().map_err(|error| Error::Database(error.to_string()));
        let secret = format!("vgt_{}{}", random()?, random()?);
        let mut transaction = self.write().await?;
        let inserted = query(
            "INSERT INTO tokens (digest, name, project, created) VALUES ($1, $2, $3, $4)
             ON CONFLICT DO NOTHING",
        )
        .bind(Digest::of(&secret).to_string())
        .bind(columns::text(name))
        .bind(columns::text(project))
        .bind(self.clock.now().as_millisecond())
        .execute(&mut *transaction)
        .await?;
        if inserted.rows_affected() == 0 {
            return Err(Error::TokenExists(name.to_owned()));
        }
        transaction.commit().await?;
        Ok(secret)
    }

    pub async fn revoke_token(&self, name: &str) -> Result<()> {
        let mut transaction = self.write().await?;
        let revoked = query("UPDATE tokens SET revoked = $1 WHERE name = $2 AND revoked IS NULL")
            .bind(self.clock.now().as_millisecond())
            .bind(columns::text(name))
            .execute(&mut *transaction)
            .await?;
        if revoked.rows_affected() == 0 {
            return Err(Error::NoToken(name.to_owned()));
        }
        Ok(transaction.commit().await?)
    }

    /// Every token, revoked or not, oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let all = "SELECT digest, name, project, created, revoked FROM tokens ORDER BY created";
        Ok(query_as(all).fetch_all(&self.pool).await?.into_iter().map(token).collect())
    }

    /// The token with this secret, unless it has been revoked.
    pub async fn token(&self, secret: &str) -> Result<Option<Token>> {
        let live = "SELECT digest, name, project, created, revoked FROM tokens
                    WHERE digest = $1 AND revoked IS NULL";
        let row = query_as(live).bind(Digest::of(secret).to_string());
        Ok(row.fetch_optional(&self.pool).await?.map(token))
    }

    /// Whether the token filed this request and is still in force.
    pub async fn may_await(&self, token: &Token, number: u64) -> Result<bool> {
        let own = "SELECT number FROM submissions JOIN tokens ON digest = token
                   WHERE number = $1 AND token = $2 AND revoked IS NULL";
        let own = query_scalar::<_, i64>(own).bind(columns::number(number)).bind(&token.digest);
        Ok(own.fetch_optional(&self.pool).await?.is_some())
    }
}

/// Records which token filed a request, within the token's limit. The caller holds the write lock.
pub(crate) async fn own(connection: &mut AnyConnection, token: &Token, number: i64) -> Result<()> {
    // Looking up the owner of each request is slow, and needless while there are few in all.
    let waiting = "SELECT CASE WHEN (SELECT COUNT(*) FROM waiting) <= $2 THEN 0 ELSE
                   (SELECT COUNT(*) FROM waiting WHERE $1 =
                   (SELECT token FROM submissions WHERE submissions.number = waiting.number)) END";
    let waiting = query_scalar(waiting).bind(&token.digest).bind(MOST_WAITING);
    let waiting: i64 = waiting.fetch_one(&mut *connection).await?;
    if waiting >= MOST_WAITING {
        return Err(Error::TooManyWaiting(MOST_WAITING));
    }
    let insert = query("INSERT INTO submissions (number, token) VALUES ($1, $2)");
    insert.bind(number).bind(&token.digest).execute(connection).await?;
    Ok(())
}

fn token((digest, name, project, created, revoked): Row) -> Token {
    let time = |milliseconds| Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    Token { digest, name, project, created: time(created), revoked: revoked.map(time) }
}

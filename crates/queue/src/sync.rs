//! What a remote agent must hear of: decisions on its requests, and a pause.

use sqlx::{AnyConnection, query, query_scalar};
use vetogate_sign::{Bars, RequestState};
use vetogate_sys::Id;

use crate::{Queue, Request, Result, Token, columns, read};

impl Queue {
    /// Those of the requests that this token filed.
    pub async fn of_token(&self, token: &Token, numbers: &[u64]) -> Result<Vec<Request>> {
        if numbers.is_empty() {
            return Ok(Vec::new());
        }
        let numbers: Vec<_> = numbers.iter().map(|it| columns::number(*it).to_string()).collect();
        let chosen = format!(
            "SELECT number FROM submissions WHERE token = $1 AND number IN ({})",
            numbers.join(", ")
        );
        let rows = read::select(&chosen).bind(&token.digest).fetch_all(&self.pool).await?;
        read::whole(&rows, self.clock.now())
    }

    /// The token's requests that were killed, and its calls that were sent back, in one agent
    /// session or in none. Those that have been revoked since are among them.
    pub async fn vetoed(
        &self,
        token: &Token,
        session: Option<&str>,
        only_kills: bool,
    ) -> Result<Vec<Request>> {
        let chosen = "SELECT vetoes.number FROM vetoes JOIN submissions ON submissions.number = vetoes.number
            WHERE token = $1 AND session = $2 AND is_kill >= $3";
        let session = columns::text(session.unwrap_or_default());
        let rows =
            read::select(chosen).bind(&token.digest).bind(session).bind(i64::from(only_kills));
        read::whole(&rows.fetch_all(&self.pool).await?, self.clock.now())
    }

    pub async fn pauses(&self) -> Result<Vec<Id>> {
        let ids: Vec<String> = query_scalar("SELECT id FROM pauses").fetch_all(&self.pool).await?;
        Ok(ids.iter().flat_map(|id| id.parse()).collect())
    }

    pub async fn add_pause(&self, id: Id) -> Result<()> {
        let mut transaction = self.write().await?;
        let insert = query("INSERT INTO pauses (id) VALUES ($1) ON CONFLICT DO NOTHING");
        insert.bind(id.to_string()).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    pub async fn clear_pauses(&self) -> Result<()> {
        let mut transaction = self.write().await?;
        query("DELETE FROM pauses").execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

/// Notes a request that has just been decided, if that was a no which bars something.
pub(crate) async fn note_veto(connection: &mut AnyConnection, request: &Request) -> Result<()> {
    let is_kill = match (request.state, request.shown.content.kind().rules().kill) {
        (RequestState::Killed, Bars::Targets | Bars::Item) => true,
        (RequestState::SentBack, Bars::Targets) => false,
        _ => return Ok(()),
    };
    query("INSERT INTO vetoes (number, session, is_kill) VALUES ($1, $2, $3)")
        .bind(columns::number(request.number))
        .bind(columns::text(request.shown.session.as_deref().unwrap_or_default()))
        .bind(i64::from(is_kill))
        .execute(connection)
        .await?;
    Ok(())
}

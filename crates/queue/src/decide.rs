//! Recording a signed statement.

use std::collections::HashSet;

use serde_json::json;
use sqlx::query;
use vetogate_sign::{RequestState, Signed};

use crate::{Error, Queue, Request, Result, columns, feed, read, sync};

impl Queue {
    /// Records every decision in the statement, durably, and returns the requests as they now are.
    ///
    /// If one decision is refused, nothing is stored: the statement would otherwise lie in the
    /// database as a valid approval of a request that someone else had turned down. Recording
    /// the same again changes nothing. `signer` is the name from `Trust::signer_of`.
    pub async fn record(&self, signed: &Signed, signer: &str) -> Result<Vec<Request>> {
        let signer = columns::text(signer);
        let digest = signed.statement.digest().to_string();
        let mut transaction = self.write().await?;
        query("INSERT INTO statements (digest, text) VALUES ($1, $2) ON CONFLICT DO NOTHING")
            .bind(&digest)
            .bind(signed.statement.text())
            .execute(&mut *transaction)
            .await?;
        let (mut requests, mut numbers) = (Vec::new(), HashSet::new());
        for claim in signed.statement.claims() {
            let number = claim.request.filter(|it| numbers.insert(*it)).ok_or(Error::Unnumbered)?;
            let mut request = read::one(&mut transaction, number, self.clock.now()).await?;
            if !request.has(claim, &signer) {
                request.apply(claim, signed, &signer)?;
                let number = columns::number(number);
                let position = feed::announce(&mut transaction, number).await?;
                query(
                    "INSERT INTO signatures (position, number, statement, signer, words, signature)
                     VALUES ($1, $2, $3, $4, $5, $6)",
                )
                .bind(position)
                .bind(number)
                .bind(&digest)
                .bind(&signer)
                .bind(columns::searchable(&format!(
                    "{} {signer} {}",
                    claim.outcome.name(),
                    claim.reason.as_deref().unwrap_or_default()
                )))
                .bind(json!(signed.signature).to_string())
                .execute(&mut *transaction)
                .await?;
                if request.state != RequestState::Waiting {
                    let settled = query("DELETE FROM waiting WHERE number = $1").bind(number);
                    settled.execute(&mut *transaction).await?;
                    sync::note_veto(&mut transaction, &request).await?;
                }
            }
            requests.push(request);
        }
        transaction.commit().await?;
        // For a remote agent, this is the only copy of a no until it has been fetched.
        let is_no = |it: &Request| {
            matches!(
                it.state,
                RequestState::Killed | RequestState::Revoked | RequestState::SentBack
            )
        };
        if requests.iter().any(|it| it.came_by_token && is_no(it)) {
            self.checkpoint().await;
        }
        Ok(requests)
    }
}

//! Recording a signed statement.

use std::collections::HashSet;

use serde_json::json;
use sqlx::query;
use vetogate_sign::Signed;

use crate::{Error, Queue, Request, Result, State, columns, feed, read};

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
                if request.state != State::Waiting {
                    let settled = query("DELETE FROM waiting WHERE number = $1").bind(number);
                    settled.execute(&mut *transaction).await?;
                }
            }
            requests.push(request);
        }
        transaction.commit().await?;
        Ok(requests)
    }
}

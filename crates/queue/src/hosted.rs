//! Projects whose agents run on other machines, and who may decide for them.

use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::{query, query_scalar};
use vetogate_sign::{BadKey, Kind, Signer, Trust};
use vetogate_sys::Version;

use crate::{Error, Queue, Result, columns};

/// The signers say who may read and sign here. Each hook still verifies against its own policy.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Hosted {
    pub title: String,
    pub trust: Trust,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: Version,
    project: String,
    title: String,
    signers: Vec<StoredSigner>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSigner {
    name: String,
    key: String,
    kinds: Option<Vec<Kind>>,
}

impl From<Hosted> for Stored {
    fn from(Hosted { title, trust: Trust { project, signers } }: Hosted) -> Self {
        let stored =
            |Signer { name, key, kinds }| StoredSigner { name, key: key.to_string(), kinds };
        Self {
            version: Version,
            project,
            title,
            signers: signers.into_iter().map(stored).collect(),
        }
    }
}

impl TryFrom<Stored> for Hosted {
    type Error = BadKey;

    fn try_from(Stored { project, title, signers, .. }: Stored) -> Result<Self, BadKey> {
        let signer =
            |StoredSigner { name, key, kinds }| Ok(Signer { name, key: key.parse()?, kinds });
        let signers = signers.into_iter().map(signer).collect::<Result<_, BadKey>>()?;
        Ok(Self { title, trust: Trust { project, signers } })
    }
}

impl Queue {
    /// Adds the project, or replaces its title and signers.
    pub async fn host(&self, hosted: &Hosted) -> Result<()> {
        let mut transaction = self.write().await?;
        query("INSERT INTO hosted VALUES ($1, $2) ON CONFLICT (project) DO UPDATE SET card = $2")
            .bind(columns::text(&hosted.trust.project))
            .bind(json!(hosted).to_string())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn hosted(&self) -> Result<Vec<Hosted>> {
        let cards = query_scalar::<_, String>("SELECT card FROM hosted ORDER BY project");
        let damaged = |error| Error::Database(format!("a hosted project cannot be read: {error}"));
        let cards = cards.fetch_all(&self.pool).await?;
        cards.iter().map(|card| serde_json::from_str(card).map_err(damaged)).collect()
    }
}

//! Accepting what a signer has signed elsewhere.

use std::path::Path;

use vetogate_policy::Scope;

use super::{Accepted, Link, Registry, StateError};
use crate::{Gate, Log, LogEntry, Places, Status};

impl Accepted {
    /// The copy that follows this one, if the project at `root` holds a signed successor.
    pub fn successor(&self, places: &Places, root: &Path) -> Option<Self> {
        self.chain.head()?;
        let chain = self.chain.advanced(&Link::found_in(root))?;
        let head = chain.head()?;
        let verified = chain.links().iter().rev().find_map(|before| {
            head.version.follows.contains(&before.digest).then(|| head.succeeds(before))?
        })?;
        let sources = self.sources.with(Scope::Project, &head.version.files);
        sources.compile(places, None).ok()?;
        let actor = Vec::from_iter(verified.signers().iter().cloned()).join(", ");
        Some(Self { chain, ..self.followed_by(sources, &actor) })
    }

    /// Stores and logs the successor, if there is one, and returns the copy then in force.
    pub fn caught_up(self, places: &Places, id: &str, root: &Path) -> Result<Self, StateError> {
        let Some(next) = self.successor(places, root) else { return Ok(self) };
        Registry::update(places, |_| {
            // Several hooks may have seen it at once.
            if let Some(stored) = Self::load(places, id)?.filter(|it| it.digest() != self.digest())
            {
                return Ok(stored);
            }
            let number = next.chain.head().map_or(0, |head| head.version.number);
            let reason = format!("Version {number} arrived with its signature.");
            let proof = next.chain.head().and_then(Link::proof);
            let entry = next.log_entry(Some(root), reason, proof);
            Log::new(places).append(&entry)?;
            next.store(places, id)?;
            Ok(next)
        })
    }

    pub fn log_entry(
        &self,
        root: Option<&Path>,
        reason: String,
        proof: Option<&vetogate_sign::Proof>,
    ) -> LogEntry {
        LogEntry {
            reason,
            actor: self.actor.clone(),
            project: root.map(Path::to_owned),
            statement: proof.map(|proof| serde_json::json!(proof)),
            ..LogEntry::new(Gate::Policy, format!("policy {}", self.digest()), Status::Accepted)
        }
    }
}

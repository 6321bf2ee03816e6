//! Accepting what a signer has signed elsewhere.

use std::collections::BTreeSet;
use std::path::Path;

use vetogate_policy::{Policy, PolicyScope};
use vetogate_sign::{Proof, Quorum, Signer, Trust};
use vetogate_sys::System;

use super::{Accepted, ChainLink, Registry, StateError, trust};
use crate::{Checkpoint, Log, LogEntry, LogStatus};

impl Accepted {
    /// The copy that follows this one, if the project at `root` holds a signed successor.
    pub fn successor(&self, system: &System, root: &Path) -> Option<Self> {
        self.chain.head()?;
        let chain = self.chain.advanced(&ChainLink::found_in(root))?;
        let head = chain.head()?;
        let verified = chain.links().iter().rev().find_map(|before| {
            head.version.follows.contains(&before.digest).then(|| head.succeeds(before))?
        })?;
        let sources = self.sources.with(PolicyScope::Project, &head.version.files);
        sources.compile(system, None).ok()?;
        Some(Self { chain, ..self.followed_by(sources, &verified.names(), system.now()) })
    }

    /// Stores and logs the successor, if there is one, and returns the copy then in force.
    pub fn caught_up(self, system: &System, id: &str, root: &Path) -> Result<Self, StateError> {
        let Some(next) = self.successor(system, root) else { return Ok(self) };
        Registry::update(system, |_| {
            // Several hooks may have seen it at once.
            if let Some(stored) = Self::load(system, id)?.filter(|it| it.digest() != self.digest())
            {
                return Ok(stored);
            }
            let number = next.chain.head().map_or(0, |head| head.version.number);
            let reason = format!("Version {number} arrived with its signature.");
            let policies: Vec<_> =
                next.chain.links().iter().filter_map(|it| it.version.policy()).collect();
            let trust = trust(&next.project, policies.iter().flat_map(Policy::signers));
            let proof = next.chain.head().and_then(ChainLink::proof);
            let entry = next.log_entry(Some(root), reason, proof.zip(Some(&trust)));
            Log::new(system).append(&entry)?;
            next.store(system, id)?;
            Ok(next)
        })
    }

    pub fn log_entry(
        &self,
        root: Option<&Path>,
        reason: String,
        signed: Option<(&Proof, &Trust)>,
    ) -> LogEntry {
        let keys = signed.iter().flat_map(|(proof, trust)| {
            let has_signed = |signer: &&Signer| {
                let alone =
                    Trust { project: trust.project.clone(), signers: vec![(*signer).clone()] };
                alone.verify(proof, &Quorum::ONE).is_ok()
            };
            trust.signers.iter().filter(has_signed).map(|signer| signer.key.to_string())
        });
        LogEntry {
            reason,
            actor: self.actor.clone(),
            project: root.map(Path::to_owned),
            keys: Vec::from_iter(keys.collect::<BTreeSet<_>>()),
            statement: signed.map(|(proof, _)| serde_json::json!(proof)),
            ..LogEntry::new(
                Checkpoint::Policy,
                format!("policy {}", self.digest()),
                LogStatus::Accepted,
            )
        }
    }
}

//! Decisions that still bear on what agents do: approvals, scopes, kills, and a no that the agent
//! has yet to hear. Each is a file that holds its proof, and counts only once that is verified.

mod admit;
mod ledger;

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use vetogate_sign::{Decision, Outcome, Proof, Quorum, Refusal, Trust, Verified};
use vetogate_sys::files::{self, load_json};
use vetogate_sys::{Clock, Digest, FileError, Lock, System, Version};

use crate::Log;

/// How far a signer's clock may be ahead of this machine's.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(10);

#[derive(Debug, thiserror::Error)]
pub enum GrantError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    File(#[from] FileError),
}

#[derive(Debug, Clone)]
pub struct Grants {
    folder: PathBuf,
    log: Log,
    clock: Clock,
}

/// All but the proof is unsigned, and serves only to find, list and tidy away.
#[derive(Debug, Serialize, Deserialize)]
struct Stored {
    version: Version,
    /// The digest of the request's content.
    about: Digest,
    consequence: String,
    lapses: Timestamp,
    proof: Proof,
}

/// A verified decision that is neither used up nor revoked.
#[derive(Debug)]
pub struct Held {
    pub verified: Verified,
    /// What was asked, in plain words.
    pub consequence: String,
    /// The digest of what was asked. An approval is matched by its signed grant instead.
    pub about: Digest,
    file: PathBuf,
}

impl Held {
    /// An approval from the future would outlast its term, or come back after its end.
    fn is_postdated(&self, now: Timestamp) -> bool {
        self.verified.decision().outcome.is_approval()
            && now.duration_until(self.verified.made()) > CLOCK_SLACK
    }
}

impl Grants {
    pub fn new(system: &System) -> Self {
        Self { folder: system.state.grants(), log: Log::new(system), clock: system.clock.clone() }
    }

    /// Whoever admits, spends or revokes holds this, so those happen one at a time.
    fn lock(&self) -> Result<Lock, FileError> {
        Lock::take(&self.folder.join("lock"))
    }

    fn folder_of(&self, project: &str) -> PathBuf {
        self.folder.join(Digest::of(project).to_string())
    }

    /// The project's decisions that stand, oldest first. `wanted` sees each claim and the digest of
    /// its request's content, and spares verifying those that do not matter.
    pub fn held(
        &self,
        trust: &Trust,
        wanted: impl Fn(&Decision, Digest) -> bool,
    ) -> Result<Vec<Held>, FileError> {
        let mut held = self.on_file(trust, wanted)?;
        held.retain(|it| !it.is_postdated(self.clock.now()));
        Ok(held)
    }

    /// The date of an approval of `content` that does not serve because it lies in the future.
    pub fn postdated(&self, trust: &Trust, content: Digest) -> Option<Timestamp> {
        let found = self.on_file(trust, |_, about| about == content).ok()?;
        found.iter().rfind(|it| it.is_postdated(self.clock.now())).map(|it| it.verified.made())
    }

    fn on_file(
        &self,
        trust: &Trust,
        wanted: impl Fn(&Decision, Digest) -> bool,
    ) -> Result<Vec<Held>, FileError> {
        let now = self.clock.now();
        let mut held = Vec::new();
        for file in files::children(&self.folder_of(&trust.project))? {
            let is_whole = file.extension().is_some_and(|extension| extension == "json");
            let stored = match is_whole.then(|| load_json::<Stored>(&file)) {
                // It may be a kill.
                Some(Err(error)) if error.is_later_format() => return Err(error),
                loaded => loaded.and_then(Result::ok).flatten(),
            };
            let Some(Stored { about, consequence, lapses, proof, .. }) = stored else { continue };
            if lapses <= now {
                // The clock may have jumped, so a kill stays. The log keeps the other decisions.
                if !proof.claim().is_some_and(|it| matches!(it.outcome, Outcome::Killed { .. })) {
                    let _ = files::remove(&file);
                }
            } else if proof.claim().is_some_and(|claim| wanted(claim, about))
                && let Ok(verified) = trust.verify(&proof, &Quorum::ONE)
            {
                held.push(Held { verified, consequence, about, file });
            }
        }
        held.sort_by_key(|it| it.verified.made());
        self.standing(held)
    }
}

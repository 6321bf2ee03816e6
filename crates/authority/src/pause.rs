//! The stop button. Anyone may press it; only a signature on this very pause releases it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sign::{Proof, Refusal, RequestBody};
use vetogate_sys::{FileError, Id, Lock, Merge, System, Version};

use crate::store::Tallies;
use crate::{AuthorityError, Log, LogEntry, MACHINE, ProjectPolicy};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    version: Version,
    pub id: Id,
    pub time: Timestamp,
    pub actor: String,
}

impl Merge for Pause {
    fn merge(self, _: Self) -> Self {
        self
    }
}

impl Pause {
    /// Two system calls, since every tool call asks. A damaged file pauses too.
    pub fn is_on(system: &System) -> bool {
        let is_on = system.state.pause().exists();
        if is_on {
            // Reading it restores a copy that is missing.
            let _ = Self::current(system);
        }
        is_on
    }

    /// [`Pause::begin`] replaces a pause that cannot be read with one that can be ended.
    pub fn current(system: &System) -> Result<Option<Self>, FileError> {
        system.state.pause().load()
    }

    /// Pauses every agent, unless they are paused already. They stop even if this then fails.
    pub fn begin(system: &System, actor: &str) -> Result<Self, FileError> {
        let file = system.state.pause();
        file.touch();
        let _lock = lock(system)?;
        match Self::current(system) {
            Ok(Some(pause)) => return Ok(pause),
            Err(error) if error.is_later_format() => return Err(error),
            Ok(None) | Err(_) => {}
        }
        let id = Id::random().map_err(FileError::on("write", file.path()))?;
        let pause = Self { version: Version, id, time: system.now(), actor: actor.to_owned() };
        file.store(&pause)?;
        Log::new(system).append(&LogEntry::switched("pause", true, actor))?;
        Ok(pause)
    }

    /// Ends the pause if `proof` approves that, and no later one. Doing it again changes nothing.
    pub fn end(system: &System, proof: &Proof, shown: &RequestBody) -> Result<(), AuthorityError> {
        let verified = ProjectPolicy::everyone(system, MACHINE)?.verify_for(proof, shown)?;
        Ok(Self::remove_if(system, |pause| verified.resumes(pause.id), &verified.names())?)
    }

    /// Ends this pause on a person's word, which is enough only while no signer is enrolled.
    pub fn end_unsigned(&self, system: &System, actor: &str) -> Result<(), AuthorityError> {
        if ProjectPolicy::may_have_signers(system)? {
            return Err(Refusal::Unsigned.into());
        }
        Ok(Self::remove_if(system, |pause| pause.id == self.id, actor)?)
    }

    /// Whether this machine has ended the pause with this id.
    pub fn has_ended(system: &System, id: Id) -> bool {
        Tallies::new(system).get(id).is_ok_and(|tally| tally.uses > 0)
            && Self::current(system).is_ok_and(|now| now.is_none_or(|pause| pause.id != id))
    }

    fn remove_if(
        system: &System,
        is_ended: impl Fn(&Self) -> bool,
        actor: &str,
    ) -> Result<(), FileError> {
        let _lock = lock(system)?;
        let Some(pause) = Self::current(system)?.filter(is_ended) else { return Ok(()) };
        Log::new(system).append(&LogEntry::switched("pause", false, actor))?;
        Tallies::new(system).update(pause.id, |tally| tally.uses = 1)?;
        system.state.pause().remove()
    }
}

fn lock(system: &System) -> Result<Lock, FileError> {
    Lock::take(&system.state.pause().path().with_extension("lock"))
}

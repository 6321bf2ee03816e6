//! A session's agents on the disk.
//!
//! Their record changes often, and is a cache until one of them is tainted. From then on it is
//! written durably and never pruned, and a mirrored note stands in if it is lost all the same.

use std::path::Path;

use serde::{Deserialize, Serialize};
use vetogate_effects::Subagent;
use vetogate_sys::files::{self, Keep};
use vetogate_sys::{FileError, Lock, Merge, Mirrored, System, Version};

use super::Agents;
use crate::Session;
use crate::session::START_LINKS;

const RECORD: &str = "crew";
const DAMAGED: &str = "(unknown: the session's record is damaged)";

/// Says that some agent of a session has read this private file.
#[derive(PartialEq, Serialize, Deserialize)]
struct TaintNote {
    version: Version,
    file: String,
}

impl Merge for TaintNote {
    fn merge(self, _: Self) -> Self {
        self
    }
}

impl Session {
    /// If the record is damaged or lost, nobody knows who has read what, so all are tainted.
    pub(crate) fn agents(&self, system: &System) -> Agents {
        let (mut agents, file) = match self.stored_agents(system) {
            Ok(agents) if agents.first_read.is_some() => return agents,
            Ok(agents) => {
                let note = self.taint_note(system).load::<TaintNote>();
                (agents, note.map_or(Some(DAMAGED.to_owned()), |note| Some(note?.file)))
            }
            Err(_) => (
                Agents { now: system.now().as_second(), ..Agents::default() },
                Some(DAMAGED.to_owned()),
            ),
        };
        file.iter().for_each(|file| agents.taint_all(file));
        agents
    }

    fn stored_agents(&self, system: &System) -> Result<Agents, FileError> {
        let stored = files::load_json::<Agents>(&self.file(RECORD))?.unwrap_or_default();
        Ok(Agents { now: system.now().as_second(), ..stored })
    }

    pub(crate) fn subagents(&self, system: &System) -> Result<Vec<Subagent>, FileError> {
        Ok(self.stored_agents(system)?.subagents())
    }

    pub(crate) fn has_agents(&self) -> bool {
        self.file(RECORD).exists()
    }

    pub(crate) fn change_agents<T>(
        &self,
        system: &System,
        change: impl FnOnce(&mut Agents) -> T,
    ) -> Result<T, FileError> {
        let _lock = Lock::take(&self.file("crew-lock"))?;
        let (path, before) = (self.file(RECORD), self.agents(system));
        let mut agents = before.clone();
        let result = change(&mut agents);
        if agents != before {
            let keep = if agents.first_read.is_some() { Keep::Durably } else { Keep::AsCache };
            let bytes = serde_json::to_vec(&agents).map_err(FileError::on("write", &path))?;
            files::replace(&path, &bytes, keep).map_err(FileError::on("write", &path))?;
        }
        // It follows the record, since a reader who found the note alone would taint everyone.
        if let Some(file) = agents.first_read
            && !self.taint_note(system).exists()
        {
            self.taint_note(system).store(&TaintNote { version: Version, file })?;
        }
        Ok(result)
    }

    fn taint_note(&self, system: &System) -> Mirrored {
        system.state.taints().join(self.file("json").file_name().unwrap_or_default())
    }

    pub(crate) fn lock_subagents(&self) -> Result<Lock, FileError> {
        Lock::take(&self.file("start-lock"))
    }

    /// Whether a subagent was ever held back, which is cheaper to learn than who it was.
    pub(crate) fn has_held_back(&self) -> bool {
        self.file("held").exists()
    }

    pub(crate) fn note_held_back(&self) -> Result<(), FileError> {
        let path = self.file("held");
        files::replace(&path, b"1\n", Keep::AsCache).map_err(FileError::on("write", &path))
    }
}

/// Whether a session's taint rests on this file of it, or may. The taint is enforced by the policy
/// of the folder that the session started in, so the links to that count too.
pub(crate) fn holds_taint(system: &System, file: &Path) -> bool {
    let session = Session::of_file(file);
    file.extension().is_some_and(|it| it == RECORD || START_LINKS.iter().any(|link| it == *link))
        && session.agents(system).first_read.is_some()
}

/// Restores the note of a taint whose session has only its record, as one of version 0.2.0 has.
pub(crate) fn mirror_taint(system: &System, file: &Path) {
    if file.extension().is_some_and(|it| it == RECORD) && holds_taint(system, file) {
        // The record still holds, and the next day brings another try.
        let _ = Session::of_file(file).change_agents(system, |_| ());
    }
}

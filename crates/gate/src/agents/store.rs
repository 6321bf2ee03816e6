//! A session's crew on the disk.

use vetogate_sys::files::{self, Keep};
use vetogate_sys::{FileError, Lock};

use super::Agents;
use crate::Session;

impl Session {
    /// If the record is damaged nobody knows who has read what, so everyone is marked.
    pub(crate) fn agents(&self) -> Agents {
        files::load_json(&self.file("crew"))
            .map(|agents| agents.unwrap_or_else(Agents::new))
            .unwrap_or_else(|_| {
                let mut agents = Agents::new();
                agents.taint_all("(unknown: the session's record is damaged)");
                agents
            })
    }

    pub(crate) fn has_agents(&self) -> bool {
        self.file("crew").exists()
    }

    pub(crate) fn change_agents<T>(
        &self,
        change: impl FnOnce(&mut Agents) -> T,
    ) -> Result<T, FileError> {
        let _lock = Lock::take(&self.file("crew-lock"))?;
        let (path, before) = (self.file("crew"), self.agents());
        let mut agents = before.clone();
        let result = change(&mut agents);
        if agents != before {
            let bytes = serde_json::to_vec(&agents).map_err(FileError::on("write", &path))?;
            files::replace(&path, &bytes, Keep::AsCache).map_err(FileError::on("write", &path))?;
        }
        Ok(result)
    }

    /// Held from counting the subagents until the new one is noted, so that calls cannot race.
    pub(crate) fn turn_to_start(&self) -> Result<Lock, FileError> {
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

//! Requests that went to an inbox on another machine, and taking in what comes back.
//!
//! No decision is pushed to this machine. So a note is kept of each request that is undecided, or
//! whose approval can still be used and therefore revoked, and a later call asks about it.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use vetogate_authority::{Grants, ProjectPolicy};
use vetogate_queue::State;
use vetogate_requests::remote::wire::Standing;
use vetogate_requests::remote::{Remote, RemoteError};
use vetogate_sign::{Approval, Kind, Outcome, RequestBody, Verified};
use vetogate_sys::{System, Version, files};

/// A request can be decided for a day, and its approval may last beyond that.
const UNDECIDED_FOR: SignedDuration = SignedDuration::from_hours(8 * 24);

#[derive(Serialize, Deserialize)]
struct Note {
    version: Version,
    number: u64,
    /// Our own copy. A decision must be about exactly this.
    shown: RequestBody,
    until: Timestamp,
    is_granted: bool,
}

pub struct Relay<'a> {
    system: &'a System,
    pub remote: Remote,
}

impl<'a> Relay<'a> {
    pub fn of(system: &'a System, project: &str) -> Result<Option<Self>> {
        Ok(Remote::load(system, project)?.map(|remote| Self { system, remote }))
    }

    pub fn attend(
        &self,
        shown: &RequestBody,
        wait: Duration,
        filed: impl FnOnce(u64),
    ) -> Result<Option<Verified>> {
        let number = self.remote.file(shown)?.number;
        let until = self.system.now() + UNDECIDED_FOR;
        let note =
            Note { version: Version, number, shown: shown.clone(), until, is_granted: false };
        files::store_json(&self.file_of(&note), &note)?;
        filed(number);
        match self.remote.wait(number, wait)? {
            Some(standing) => self.take_in(note, standing),
            None => Ok(None),
        }
    }

    /// Goes on waiting for a request that this machine filed, and returns what it showed.
    pub fn resume(&self, project: &str, number: u64, wait: Duration) -> Result<RequestBody> {
        let note = self.notes(project)?.into_iter().filter(|note| note.number == number);
        let note = note.max_by_key(|note| note.until);
        let note = note.with_context(|| format!("request {number} was not filed from here"))?;
        self.remote.wait(number, wait)?;
        Ok(note.shown)
    }

    fn notes(&self, project: &str) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        for file in files::children(&self.system.state.relayed(project))? {
            if file.extension().is_some_and(|extension| extension == "json") {
                notes.extend(files::load_json::<Note>(&file)?);
            }
        }
        Ok(notes)
    }

    /// Fetches what has been decided or revoked since, as far as it may bear on `shown`.
    pub fn catch_up(&self, shown: &RequestBody) -> Result<()> {
        for note in self.notes(&shown.project)? {
            let file = self.file_of(&note);
            let shares_a_target = shown
                .scopes
                .iter()
                .any(|it| note.shown.scopes.iter().any(|other| other.target == it.target));
            if note.until <= self.system.now() {
                files::remove(&file)?;
            } else if shares_a_target || note.shown.content == shown.content {
                let is_granted = note.is_granted;
                let looked = self.remote.look(note.number).map_err(anyhow::Error::from);
                match looked.and_then(|standing| self.take_in(note, standing)) {
                    Ok(_) => {}
                    Err(error)
                        if is_granted
                            || matches!(
                                error.downcast_ref(),
                                Some(RemoteError::Unreachable(_))
                            ) =>
                    {
                        return Err(error);
                    }
                    // Nothing will come of that request, and it must not stand in the way of another.
                    Err(_) => files::remove(&file)?,
                }
            }
        }
        Ok(())
    }

    fn take_in(&self, note: Note, standing: Standing) -> Result<Option<Verified>> {
        let file = self.file_of(&note);
        let Some(proof) = standing.proof else {
            if standing.state == State::Expired && !note.is_granted {
                files::remove(&file)?;
            }
            return Ok(None);
        };
        let project = ProjectPolicy::named(self.system, &note.shown.project)?;
        let project = project.context("the project has no accepted policy here")?;
        let verified = Grants::new(self.system)
            .admit(&project, &proof, &note.shown)
            .context("the server's answer does not verify")?;
        match &verified.decision().outcome {
            Outcome::Approved(Approval::Grant(grant)) if grant.uses.is_none() => {
                files::store_json(&file, &Note { until: grant.expires, is_granted: true, ..note })?;
            }
            // Answers can be fetched again.
            _ if note.shown.content.kind() == Kind::Question => {}
            _ => files::remove(&file)?,
        }
        Ok(Some(verified))
    }

    fn file_of(&self, note: &Note) -> PathBuf {
        let name = format!("{}-{}.json", note.number, note.shown.digest());
        self.system.state.relayed(&note.shown.project).join(name)
    }
}

//! A project's requests in an inbox on another machine, and taking in what comes back.
//!
//! An approval is verified against this machine's own note of the request, never the server's copy.
//! The server lists rejections and kills itself, so a lost note cannot hide one.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_authority::{Authority, DecisionSource, RemoteState, RequestSummary, SyncQuery};
use vetogate_sign::{Bars, Kind, Outcome, Proof, RequestBody, RequestReport, RequestState, Scope};
use vetogate_sys::{System, Version, files};

use crate::remote::wire::{MOST_SYNCED, SyncAnswer, SyncRequest};
use crate::remote::{Remote, RemoteError};
use crate::{Error, Result};

/// A request can be decided for up to a week, and its asker may come back later than that.
const NOTES_KEPT_FOR: Duration = Duration::from_hours(8 * 24);

#[derive(Serialize, Deserialize)]
struct RequestNote {
    version: Version,
    number: u64,
    shown: RequestBody,
    until: Timestamp,
}

pub(crate) struct RemoteQueue<'a> {
    pub system: &'a System,
    pub project: &'a str,
    pub server: Remote,
}

impl RemoteQueue<'_> {
    pub fn file(&self, shown: &RequestBody, waits: Duration) -> Result<u64> {
        let number = self.server.file(shown, waits)?.number;
        // The record of a draft or release holds its requests already.
        if shown.content.kind().rules().kill != Bars::Item {
            self.keep(number, shown, self.system.clock.after(NOTES_KEPT_FOR))?;
        }
        Ok(number)
    }

    pub fn filed_as(&self, number: u64) -> Result<RequestBody> {
        let notes = self.notes()?.into_iter().filter(|note| note.number == number);
        Ok(notes.max_by_key(|note| note.until).ok_or(RemoteError::NotFiledHere(number))?.shown)
    }

    /// Removes a call's note. A plan's is kept until it expires, since recording a revocation needs
    /// it.
    pub fn note_decided(&self, number: u64, shown: &RequestBody, proof: &Proof) -> Result<()> {
        let kind = shown.content.kind();
        match proof.claim().and_then(|claim| claim.grant()) {
            _ if kind == Kind::Call => Ok(files::remove(&self.note_file(number, shown))?),
            Some(grant) if kind.rules().is_recorded => self.keep(number, shown, grant.expires),
            _ => Ok(()),
        }
    }

    /// The scopes of the session's calls whose outcome this machine has not heard.
    pub fn unheard(&self, session: Option<&str>) -> Result<Vec<Scope>> {
        let notes = self.notes()?.into_iter().filter(|it| it.shown.session.as_deref() == session);
        Ok(notes.flat_map(|note| note.shown.scopes).collect())
    }

    /// Takes in the server's pause and vetoes, and the decisions on waiting calls and on the
    /// requests in `query`. `take_in` gets each of those that has a note. Returns their reports.
    pub fn sync(
        &self,
        authority: &Authority,
        query: &SyncQuery,
        take_in: impl Fn(&RequestBody, &Proof, DecisionSource) -> Result<()>,
    ) -> Result<Vec<RequestReport>> {
        let mut notes = self.notes()?;
        notes.retain(|it| {
            query.requests.contains(&it.number)
                || (query.content.is_some() && it.shown.content.kind() == Kind::Call)
        });
        notes.sort_by_key(|note| std::cmp::Reverse(note.until));
        let requests = query.requests.iter().copied().chain(notes.iter().map(|note| note.number));
        let asked = SyncRequest {
            session: query.session.clone(),
            content: query.content,
            requests: requests.take(MOST_SYNCED).collect(),
        };
        let was_paused = RemoteState::is_paused(self.system, self.project);
        let SyncAnswer { paused, requests: reports, vetoes } = self.server.sync(&asked)?;
        // A slow response must not end a pause that a concurrent sync has stored meanwhile.
        if paused || was_paused == RemoteState::is_paused(self.system, self.project) {
            RemoteState::set_paused(self.system, self.project, paused)?;
        }

        for veto in vetoes {
            Error::unless_refused(
                authority.admit_veto(&veto.proof, &veto.request).map_err(Error::from),
            )?;
        }
        for RequestReport { number, state, proof } in &reports {
            for note in notes.iter().filter(|note| note.number == *number) {
                let taken = proof.as_ref().map(|proof| {
                    take_in(&note.shown, proof, DecisionSource::RemoteInbox(*number))?;
                    self.note_decided(*number, &note.shown, proof)
                });
                // Drop the note of a request that has expired or whose proof is invalid, so that it
                // can be filed again.
                if Error::unless_refused(taken.transpose())?.is_none()
                    || *state == RequestState::Expired
                {
                    files::remove(&self.note_file(*number, &note.shown))?;
                }
            }
            let is_revocation =
                |it: &&Proof| matches!(it.claim().map(|it| &it.outcome), Some(Outcome::Revoked(_)));
            if let Some(proof) = proof.as_ref().filter(is_revocation) {
                let admitted = authority.admit_veto(proof, &RequestSummary::default());
                Error::unless_refused(admitted.map_err(Error::from))?;
            }
        }
        // The server has been asked about these, and no longer knows them.
        let is_over = |it: &&RequestNote| it.until <= self.system.now();
        for note in notes.iter().filter(is_over).filter(|it| asked.requests.contains(&it.number)) {
            files::remove(&self.note_file(note.number, &note.shown))?;
        }
        Ok(reports)
    }

    fn keep(&self, number: u64, shown: &RequestBody, until: Timestamp) -> Result<()> {
        let file = self.note_file(number, shown);
        if files::load_json::<RequestNote>(&file)
            .is_ok_and(|it| it.is_some_and(|it| it.until == until))
        {
            return Ok(());
        }
        Ok(files::store_json(
            &file,
            &RequestNote { version: Version, number, shown: shown.clone(), until },
        )?)
    }

    /// Removes expired notes and returns the rest. That of a call stays until the server has been
    /// asked, since a kill never expires. A damaged note only means that its request is filed again.
    fn notes(&self) -> Result<Vec<RequestNote>> {
        let mut notes = Vec::new();
        for file in files::children(&self.system.state.relayed(self.project))? {
            match files::load_json::<RequestNote>(&file) {
                _ if files::is_draft(&file) => {}
                Ok(Some(note))
                    if note.until <= self.system.now()
                        && note.shown.content.kind() != Kind::Call =>
                {
                    files::remove(&file)?
                }
                Ok(note) => notes.extend(note),
                Err(error) if error.is_later_format() => return Err(error.into()),
                Err(_) => {}
            }
        }
        Ok(notes)
    }

    fn note_file(&self, number: u64, shown: &RequestBody) -> PathBuf {
        self.system.state.relayed_request(self.project, number, shown.digest())
    }
}

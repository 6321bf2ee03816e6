//! Filing a request from inside one project, and reading its outcome on a later run.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_authority::decisions::{PlanRequirements, RecordOrigin, RecordStore};
use vetogate_authority::{
    Authority, Checkpoint, DecisionStatus, Log, LogEntry, LogStatus, ProjectPolicy, RequestStatus,
    project_at,
};
use vetogate_sign::{Content, Kind, RequestBody, RequestState, Section};
use vetogate_sys::{System, Version, files};

use crate::{Error, Requests, Result};

pub fn section(title: &str, text: impl Into<String>) -> Section {
    Section { title: title.to_owned(), text: text.into() }
}

/// [`Requests`], as a command that runs in one project uses them.
pub struct Filing {
    pub system: System,
    pub project: ProjectPolicy,
    pub requests: Requests,
    authority: OnceCell<Authority>,
}

/// Maps a document to its request's number. It is not trusted: the decision is still verified.
#[derive(Serialize, Deserialize)]
struct FiledNote {
    version: Version,
    number: u64,
    is_told: bool,
}

impl Filing {
    pub fn at(system: System, folder: &Path) -> Result<Self> {
        let project = project_at(&system, folder)?.ok_or(Error::NotGuarded)?;
        Ok(Self::of(system, project))
    }

    pub fn of(system: System, project: ProjectPolicy) -> Self {
        Self { requests: Requests::new(&system), system, project, authority: OnceCell::new() }
    }

    pub fn root(&self) -> Result<&Path> {
        self.project.root.as_deref().ok_or(Error::OutsideProjects)
    }

    pub fn authority(&self) -> Result<&Authority> {
        if let Some(authority) = self.authority.get() {
            return Ok(authority);
        }
        let authority = Authority::of(&self.system, &self.project)?;
        Ok(self.authority.get_or_init(|| authority))
    }

    pub fn store(&self) -> Result<RecordStore<'_>> {
        Ok(RecordStore::of(&self.system, &self.project.policy, self.root()?))
    }

    pub fn plan_requirements(&self) -> PlanRequirements {
        PlanRequirements::of(&self.project.policy, &self.project.name, self.system.now())
    }

    pub fn document(
        &self,
        kind: Kind,
        actor: &str,
        consequence: &str,
        sections: Vec<Section>,
    ) -> RequestBody {
        let (content, person) =
            (Content::Document { kind, sections }, self.project.person(&self.system));
        RequestBody { person, ..RequestBody::new(&self.project.name, actor, consequence, content) }
    }

    /// Gives the request the quorum that a red zone needs, and notes that its record belongs in
    /// this worktree.
    pub fn for_zone(&self, shown: RequestBody) -> Result<RequestBody> {
        let shown = RequestBody { quorum: self.project.policy.zone_quorum(), ..shown };
        RecordOrigin::note(&self.system, &shown, self.root()?)?;
        Ok(shown)
    }

    pub fn ensure_signer(&self, kind: Kind) -> Result<()> {
        let has_signer = self.project.trust().signers.iter().any(|signer| signer.may_sign(kind));
        has_signer.then_some(()).ok_or(Error::NoSigner(kind))
    }

    pub fn wait(
        &self,
        number: u64,
        shown: &RequestBody,
        timeout: Duration,
    ) -> Result<RequestStatus> {
        self.requests.wait(&self.project, self.authority()?, number, shown, timeout)
    }

    /// Files `shown`, calls `waiting` with its number, and waits. Filing the same body again
    /// returns the earlier request if that still waits, has an approval in force, or has an outcome
    /// that the asker has not been told yet.
    pub fn file(
        &self,
        shown: &RequestBody,
        timeout: Duration,
        waiting: impl FnOnce(u64),
    ) -> Result<RequestStatus> {
        self.ensure_signer(shown.content.kind())?;
        let known = self.note(shown)?;
        if let Some(earlier) = self.earlier(shown) {
            return Ok(earlier);
        }
        let number = self.requests.file(shown)?;
        // The hook logs tool calls, but this one was queued by a command and never passed it.
        let is_new = known.is_none_or(|note| note.number != number);
        if is_new && shown.content.kind() == Kind::Call {
            Log::new(&self.system).append(&LogEntry {
                actor: shown.actor.clone(),
                project: self.project.root.clone(),
                request: Some(number),
                ..LogEntry::new(Checkpoint::Inbox, &shown.consequence, LogStatus::Waiting)
            })?;
        }
        self.keep_note(shown, number, false)?;
        if !timeout.is_zero() {
            waiting(number);
        }
        let status = self.wait(number, shown, timeout)?;
        self.keep_note(shown, number, status.decided.is_some())?;
        Ok(status)
    }

    /// The latest request for `shown`, and whether its decision is new since the last look.
    pub fn hear(&self, shown: &RequestBody) -> Option<(RequestStatus, bool)> {
        let note = self.note(shown).ok()??;
        // The queue may have been replaced since, and then the number is another request's.
        let status = self.wait(note.number, shown, Duration::ZERO).ok()?;
        let is_news = status.decided.is_some() && !note.is_told;
        self.keep_note(shown, note.number, status.decided.is_some()).ok()?;
        Some((status, is_news))
    }

    /// The earlier decision on the same document, if it should be reported in place of filing
    /// again.
    fn earlier(&self, shown: &RequestBody) -> Option<RequestStatus> {
        let (earlier, is_news) = self.hear(shown)?;
        let is_call = shown.content.kind() == Kind::Call;
        let bears = match (earlier.state, earlier.status) {
            (RequestState::Approved, DecisionStatus::InForce) => true,
            // A retry with other facts marked it as not fitting, but it still fits this content.
            (RequestState::Approved, DecisionStatus::NoLongerFits) if is_call => true,
            (RequestState::Approved, DecisionStatus::Used) => is_news && !is_call,
            (RequestState::Approved, _) => false,
            _ => is_news,
        };
        bears.then_some(earlier)
    }

    fn note(&self, shown: &RequestBody) -> Result<Option<FiledNote>> {
        Ok(files::load_if_sound(&self.note_file(shown))?)
    }

    fn keep_note(&self, shown: &RequestBody, number: u64, is_told: bool) -> Result<()> {
        Ok(files::store_json(
            &self.note_file(shown),
            &FiledNote { version: Version, number, is_told },
        )?)
    }

    fn note_file(&self, shown: &RequestBody) -> PathBuf {
        self.system.state.filed().join(format!("{}.json", shown.digest()))
    }
}

//! One project's drafts and releases: finding an item, submitting it, using its approval, and
//! logging.

use std::path::Path;

use vetogate_authority::items::ApprovedRelease;
use vetogate_authority::{
    Checkpoint, ItemDecisions, ItemStatus, Log, LogEntry, LogStatus, Permit, person,
};
use vetogate_requests::Filing;
use vetogate_sign::{RequestBody, RequestState};
use vetogate_sys::files;

use super::{Frozen, ReleaseError, ReleaseItem, Result};

#[derive(Clone, Copy)]
pub struct Shipping<'a>(pub &'a Filing);

impl Shipping<'_> {
    /// The record of the file or folder at a path, which may start at the current folder.
    pub fn item_at(self, path: &Path) -> Result<ReleaseItem> {
        let outside = || ReleaseError::OutsideProject(path.to_owned());
        let whole = files::resolved(&std::path::absolute(path).map_err(|_| outside())?);
        match whole.strip_prefix(self.0.root()?).ok().and_then(Path::to_str).ok_or_else(outside)? {
            "" => Err(ReleaseError::WholeProject),
            name => self.item(name),
        }
    }

    pub fn item(self, name: &str) -> Result<ReleaseItem> {
        ReleaseItem::open(&self.0.system, &self.0.project.name, name)
    }

    pub fn items(self) -> Result<Vec<ReleaseItem>> {
        ReleaseItem::all(&self.0.system, &self.0.project.name)
    }

    /// An item's path, quoted, for a command that is pasted in the current folder.
    pub fn as_typed(self, item: &str) -> String {
        let whole = self.0.project.root.clone().unwrap_or_default().join(item);
        let here = std::env::current_dir().unwrap_or_default();
        let path =
            whole.strip_prefix(here).ok().filter(|it| *it != Path::new("")).unwrap_or(&whole);
        let path = path.to_string_lossy();
        shlex::try_quote(&path).map_or_else(|_| item.to_owned(), |quoted| quoted.into_owned())
    }

    pub fn decisions(self, item: &ReleaseItem) -> Result<ItemDecisions> {
        Ok(self.0.requests.item(self.0.authority()?, &item.name, &item.submissions)?)
    }

    /// Puts the frozen item in the inbox, and returns the request's number.
    pub fn submit(
        self,
        item: &mut ReleaseItem,
        frozen: &mut Frozen,
        shown: &RequestBody,
    ) -> Result<u64> {
        self.0.ensure_signer(shown.content.kind())?;
        item.submit(frozen, shown, self.0.system.now(), || Ok(self.0.requests.file(shown)?))
    }

    /// Uses up a final approval. `None` if it is no longer in force, as when another process used
    /// it first.
    pub fn permit(
        self,
        item: &ReleaseItem,
        status: &ItemStatus,
        reason: &str,
    ) -> Result<Option<Permit<ApprovedRelease>>> {
        let entry = LogEntry {
            from: LogStatus::Approved,
            ..self.entry(&item.name, &person(), LogStatus::Used, reason)
        };
        Ok(self.0.authority()?.permit_release(status, &entry)?)
    }

    pub fn entry(self, item: &str, actor: &str, to: LogStatus, reason: &str) -> LogEntry {
        LogEntry {
            actor: actor.to_owned(),
            reason: reason.to_owned(),
            project: self.0.project.root.clone(),
            ..LogEntry::new(Checkpoint::Ship, item, to)
        }
    }

    pub fn log(self, entry: LogEntry) -> Result<()> {
        Ok(Log::new(&self.0.system).append(&entry).map(drop)?)
    }
}

/// What became of a request, as the rest of a sentence that starts with the item.
pub fn told(status: &ItemStatus) -> String {
    let number = status.number;
    let by = status.decided.as_ref().map(|it| it.names()).unwrap_or_default();
    let reason = status.reason().map(|it| format!(" They said: {it}")).unwrap_or_default();
    match status.state {
        RequestState::Waiting => format!("waits for a person, as request {number}."),
        RequestState::Approved => format!("is approved by {by} (request {number}).{reason}"),
        RequestState::SentBack => format!("was sent back by {by} (request {number}).{reason}"),
        RequestState::Killed if let Some(path) = &status.killed_path => format!(
            "overlaps {path}, which was killed by {by} (request {number}). It is refused while it \
             does, unless a person runs `vetogate revoke {number}`.{reason}"
        ),
        RequestState::Killed => format!(
            "was killed by {by} (request {number}), and stays so until a person runs \
             `vetogate revoke {number}`.{reason}"
        ),
        state @ (RequestState::Expired | RequestState::Revoked) => {
            format!("is {state} (request {number}).")
        }
    }
}

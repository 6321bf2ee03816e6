//! Writing, reading and filing a proposal for an authority file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use vetogate_authority::RequestStatus;
use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::proposal::{Edit, EditAction, FOLDER, Incomplete, Proposal, says_the_same};
use vetogate_sign::{RequestBody, RequestState};
use vetogate_sys::{Digest, Version, files};
use vetogate_text::markdown::Markdown;

use super::error::{ProposeError, Result};
use crate::{Filing, proposals};

/// The parts of a proposal that has no page yet.
#[derive(Debug)]
pub struct ProposalFields {
    pub target: String,
    /// `None` is what `was` and `becomes` imply.
    pub action: Option<EditAction>,
    pub was: Option<String>,
    pub becomes: Option<String>,
    pub why: String,
    pub submitted_by: String,
}

/// The request that a proposal became. It cannot be worked out again once the target has changed.
#[derive(Serialize, Deserialize)]
struct ProposalNote {
    version: Version,
    shown: RequestBody,
}

impl ProposalFields {
    /// It is read back from its page, so that it meets the same checks as one written by hand.
    pub fn proposal(self, now: Timestamp) -> Result<Proposal, Incomplete> {
        let Self { target, action, was, becomes, why, submitted_by } = self;
        let action = action.unwrap_or(match (&was, &becomes) {
            (None, _) => EditAction::Add,
            (_, None) => EditAction::Remove,
            _ => EditAction::Change,
        });
        let [was, becomes] = [was, becomes].map(Option::unwrap_or_default);
        let date = now.to_zoned_datetime(TimeZone::system()).date();
        let written =
            Proposal { target, edit: Edit { action, was, becomes }, why, submitted_by, date };
        Proposal::read(&Markdown::parse(&written.page())?)
    }
}

pub fn read_proposal(file: &Path) -> Result<Proposal> {
    let page = files::parse_text(file, Markdown::MOST_BYTES, Markdown::parse)?;
    Proposal::read(&page).map_err(|why| ProposeError::Incomplete(file.to_owned(), why))
}

impl Filing {
    /// Like [`Filing::file`], for a proposal, whose target it rewrites as a path from the project's
    /// root. If the same proposal was decided and its asker has not been told, this returns that.
    pub fn propose(
        &self,
        proposal: &mut Proposal,
        timeout: Duration,
        waiting: impl FnOnce(u64),
    ) -> Result<RequestStatus> {
        let (Self { system, project, .. }, root) = (self, self.root()?);
        proposal.target = proposals::name_in_project(root, &proposal.target)?;
        let Proposal { target, edit, why, .. } = &*proposal;
        let key = serde_json::json!([root, target, edit.was, edit.becomes, why]);
        let note = system.state.proposals().join(format!("{}.json", Digest::of(key.to_string())));
        let earlier = files::load_json::<ProposalNote>(&note).ok().flatten().map(|note| note.shown);
        // Taking in an approval applies the edit, so the target is read afterwards.
        let heard = earlier.as_ref().and_then(|shown| self.hear(shown));
        let shown = match (heard, proposals::request(system, project, root, proposal)) {
            (Some((filed, _)), Err(_)) if filed.is_used_approval() => return Ok(filed),
            (Some((filed, true)), _) if filed.state != RequestState::Approved => return Ok(filed),
            (Some((filed, _)), Ok(fresh)) if filed.state == RequestState::Waiting => {
                earlier.filter(|earlier| says_the_same(earlier, &fresh)).unwrap_or(fresh)
            }
            (_, fresh) => fresh?,
        };
        files::store_json(&note, &ProposalNote { version: Version, shown: shown.clone() })?;
        RecordOrigin::note(system, &shown, root)?;
        Ok(self.file(&shown, timeout, waiting)?)
    }

    /// Writes the proposal's page in the project. Its name holds a digest of the page, so that
    /// proposals never overwrite each other.
    pub fn save_proposal(&self, proposal: &Proposal) -> Result<PathBuf> {
        let (root, page) = (self.root()?, proposal.page());
        let stem = Path::new(&proposal.target).file_stem().unwrap_or_default().to_string_lossy();
        let (stem, digest) = (stem.replace(' ', "-"), Digest::of(&page).to_string());
        let path = root.join(format!("{FOLDER}/{}-{stem:.40}-{digest:.6}.md", proposal.date));
        if fs::symlink_metadata(&path).is_err() {
            files::publish_text(root, &path, &page).map_err(ProposeError::PageNotSaved)?;
        }
        Ok(path)
    }
}

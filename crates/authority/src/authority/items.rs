//! What people have decided about a draft or a release.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use vetogate_sign::{Kind, RequestBody, RequestReport, RequestState};
use vetogate_sys::{FileError, files};

use super::{Authority, VerifiedApproval};
use crate::items::{ApprovedRelease, ReleaseRequest, Submission, submissions_about};
use crate::store::{Decided, Key, Subject};
use crate::{AuthorityError, DecisionStatus, LogEntry, Permit};

/// A request about an item that still bears on it. So its state is never expired or revoked.
#[derive(Debug, Clone)]
pub struct ItemStatus {
    pub number: u64,
    pub state: RequestState,
    pub time: Timestamp,
    /// `None` for a kill, which outlasts the record of its request.
    pub submission: Option<Submission>,
    pub decided: Option<Decided>,
    /// What was killed, if that is a folder around the item or something inside it.
    pub killed_path: Option<String>,
    approval: Option<VerifiedApproval>,
}

impl ItemStatus {
    fn killed(kill: Decided, killed_path: Option<String>) -> Self {
        Self {
            number: kill.decision.request.unwrap_or_default(),
            state: RequestState::Killed,
            time: kill.made,
            submission: None,
            decided: Some(kill),
            killed_path,
            approval: None,
        }
    }

    /// Whether it is an approval that could be used when [`Authority::item`] looked.
    pub fn is_approval_in_force(&self) -> bool {
        self.approval.is_some()
    }

    /// What the person said with their decision.
    pub fn reason(&self) -> Option<String> {
        self.decided.as_ref()?.decision.reason.clone()
    }
}

/// The decisions on one item, as they were when [`Authority::item`] looked.
#[derive(Debug)]
pub struct ItemDecisions {
    kill: Option<ItemStatus>,
    /// Oldest first. `None` once a request has expired, or its approval is used or revoked.
    requests: Vec<(Submission, Option<ItemStatus>)>,
}

impl ItemDecisions {
    pub fn kill(&self) -> Option<&ItemStatus> {
        self.kill.as_ref()
    }

    /// Newest first.
    pub fn all(&self) -> impl Iterator<Item = &ItemStatus> {
        self.requests.iter().rev().filter_map(|(_, status)| status.as_ref())
    }

    /// Where the bytes with this fingerprint stand at one gate.
    pub fn at_gate(&self, kind: Kind, fingerprint: &str) -> Option<&ItemStatus> {
        self.latest(|request| request.kind() == kind && request.covers() == Some(fingerprint))
    }

    /// Where the latest request that is `wanted` stands. A kill overrules them all.
    pub fn latest(&self, wanted: impl Fn(ReleaseRequest<'_>) -> bool) -> Option<&ItemStatus> {
        let latest = self.requests.iter().rfind(|(it, _)| wanted(it.release_request()));
        self.kill.as_ref().or_else(|| latest?.1.as_ref())
    }
}

impl Authority {
    /// Each submission comes with what its queue says, if that still knows it.
    pub fn item(
        &self,
        name: &str,
        submissions: impl IntoIterator<Item = (Submission, Option<RequestReport>)>,
    ) -> Result<ItemDecisions, FileError> {
        let mut requests = Vec::new();
        for (submission, report) in submissions {
            let status = self.item_status(&submission, report.as_ref())?;
            requests.push((submission, status));
        }
        Ok(ItemDecisions { kill: self.item_kill(name)?, requests })
    }

    /// Whether a text or final approval is in force for `path`, or for a folder that holds it.
    pub fn has_approved_item(&self, path: &Path) -> Result<bool, FileError> {
        for submission in submissions_about(&self.store.system, &self.trust.project, path)? {
            if self.approval_of(submission.shown.content.digest())?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn is_item_killed(&self, shown: &RequestBody) -> Result<bool, FileError> {
        let kill = ReleaseRequest(shown).item().map(|name| self.item_kill(name)).transpose()?;
        Ok(kill.flatten().is_some())
    }

    /// The kill of the item, of a folder that holds it, or of something that it holds now.
    fn item_kill(&self, name: &str) -> Result<Option<ItemStatus>, FileError> {
        let is_barred = self.store.vetoes.subjects(&self.trust.project)?;
        let Some(is_barred) = is_barred else { return Ok(None) };
        let around = Path::new(name).ancestors().map(Path::to_owned);
        for path in around.chain(self.paths_inside(name)?) {
            let Some(path) = path.to_str().filter(|it| is_barred(Subject::Item(it))) else {
                continue;
            };
            if let Some(kill) = self.vetoes_in_force(Subject::Item(path))?.pop() {
                return Ok(Some(ItemStatus::killed(kill, (path != name).then(|| path.to_owned()))));
            }
        }
        Ok(None)
    }

    /// From the project's root. Links are not followed.
    fn paths_inside(&self, name: &str) -> Result<Vec<PathBuf>, FileError> {
        let Some(root) = self.home.as_ref().and_then(|home| home.root.as_ref()) else {
            return Ok(Vec::new());
        };
        let (mut inside, mut ahead) = (Vec::new(), vec![root.join(name)]);
        while let Some(path) = ahead.pop() {
            if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                let children = files::children(&path)?;
                inside.extend(
                    children.iter().filter_map(|it| Some(it.strip_prefix(root).ok()?.into())),
                );
                ahead.extend(children);
            }
        }
        Ok(inside)
    }

    fn item_status(
        &self,
        submission: &Submission,
        report: Option<&RequestReport>,
    ) -> Result<Option<ItemStatus>, FileError> {
        let Submission { number, filed, shown } = submission;
        let status = |state, decided, approval| {
            let submission = Some(submission.clone());
            Some(ItemStatus {
                number: *number,
                state,
                time: *filed,
                submission,
                decided,
                killed_path: None,
                approval,
            })
        };
        if let Some(approval) = self.usable_for(submission)? {
            return Ok(status(RequestState::Approved, Some(approval.decided()), Some(approval)));
        }
        let reported = match report.map(|report| self.status(shown, report)) {
            Some(Ok(reported)) => reported,
            Some(Err(AuthorityError::File(error))) => return Err(error),
            Some(Err(_)) | None => return Ok(None),
        };
        let decided = reported.verified().map(|it| Decided::of(it, &shown.consequence));
        let bears = matches!(reported.state, RequestState::Waiting | RequestState::SentBack);
        Ok(status(reported.state, decided, None).filter(|_| bears))
    }

    fn usable_for(&self, submission: &Submission) -> Result<Option<VerifiedApproval>, FileError> {
        let content = submission.shown.content.digest();
        for id in self.store.approvals.find(&self.trust.project, Key::Content(content))? {
            if let Some(approval) = self.usable_approval(id, &submission.shown)?
                && approval.verified.decision().request == Some(submission.number)
            {
                return Ok(Some(approval));
            }
        }
        Ok(None)
    }

    /// Uses a final approval, and logs `entry` for that. `None` unless it is one, and still stands.
    pub fn permit_release(
        &self,
        status: &ItemStatus,
        entry: &LogEntry,
    ) -> Result<Option<Permit<ApprovedRelease>>, FileError> {
        let Some((approval, submission)) = status.approval.as_ref().zip(status.submission.as_ref())
        else {
            return Ok(None);
        };
        // The one in hand may have been found under other signers.
        let Some(approval) = &self.approval(approval.id())? else { return Ok(None) };
        let request = submission.release_request();
        let is_signed =
            approval.verified.grant_for(&submission.shown, self.store.system.now()).is_ok();
        let (true, Kind::Release, Some(item), Some(fingerprint)) =
            (is_signed, request.kind(), request.item(), request.fingerprint())
        else {
            return Ok(None);
        };
        let is_spent = self.item_kill(item)?.is_none() && self.spend(approval, entry)?;
        let release =
            ApprovedRelease { request: status.number, fingerprint: fingerprint.to_owned() };
        Ok(is_spent.then(|| Permit::new(release)))
    }
}

impl DecisionStatus {
    /// The status of a request about an item, given the item as it is now: its later submissions,
    /// and the fingerprint of what this gate would cover.
    #[must_use]
    pub fn of_item(
        self,
        request: ReleaseRequest<'_>,
        later: &[Submission],
        covers_now: Option<&str>,
    ) -> Self {
        let is_replaced = || later.iter().any(|it| it.release_request().kind() == request.kind());
        match self {
            Self::InForce | Self::Waiting if request.covers() == covers_now => self,
            Self::InForce | Self::Waiting if is_replaced() => Self::Replaced,
            Self::InForce | Self::Waiting => Self::NoLongerFits,
            other => other,
        }
    }
}

//! The text gate and the final gate. Submitting the same bytes again only reads their outcome.

use std::path::Path;
use std::time::Duration;

use vetogate_authority::{ItemDecisions, ItemStatus, LogStatus};
use vetogate_requests::section;
use vetogate_sign::{Kind, RequestBody, RequestState};

use super::{
    FileManifest, Frozen, ReleaseError, ReleaseItem, Result, Shipping, binding, contents,
    since_sent_back, told,
};
use crate::review::{Review, review_item};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContentGate {
    /// Covers the text files, before anything is produced from them.
    Text,
    /// Covers every byte, as it will be published.
    Final,
}

impl ContentGate {
    fn kind(self) -> Kind {
        match self {
            Self::Text => Kind::Draft,
            Self::Final => Kind::Release,
        }
    }
}

pub struct AtGate {
    /// Its path from the project's root.
    pub item: String,
    pub status: ItemStatus,
    /// `None` if these bytes had been submitted before.
    pub review: Option<Review>,
}

impl Shipping<'_> {
    /// Files the item at a gate unless it is there already, and waits up to `timeout` for a decision.
    pub fn submit_at(
        self,
        gate: ContentGate,
        path: &Path,
        actor: &str,
        timeout: Duration,
    ) -> Result<AtGate> {
        let mut item = self.item_at(path)?;
        let mut frozen = item.freeze(self.0.root()?)?;
        let text = frozen.manifest.text(&item.produced);
        let covered = match (gate, &text) {
            (ContentGate::Final, _) => frozen.manifest.fingerprint(),
            (ContentGate::Text, Some(text)) => text.fingerprint(),
            (ContentGate::Text, None) => {
                let typed = self.as_typed(&item.name);
                return Err(ReleaseError::NoTextToSubmit { item: item.name, typed });
            }
        };

        let (decisions, mut review) = (self.decisions(&item)?, None);
        if decisions.at_gate(gate.kind(), &covered).is_none() {
            if let Some(text) = text.as_ref().filter(|_| gate == ContentGate::Final) {
                self.ensure_text_is_approved(&decisions, &item, text)?;
            }
            let review = review.insert(self.review(&item, &frozen, actor)?);
            let text = text.as_ref().filter(|_| gate == ContentGate::Text);
            let shown = self.request(actor, &decisions, &item, &frozen, text, review);
            self.submit(&mut item, &mut frozen, &shown)?;
        }

        let status = || -> Result<ItemStatus> {
            let status = self.decisions(&item)?.at_gate(gate.kind(), &covered).cloned();
            status.ok_or(ReleaseError::RequestEnded)
        };
        let status = match status()? {
            ItemStatus { state: RequestState::Waiting, submission: Some(waiting), .. }
                if !timeout.is_zero() =>
            {
                self.0.wait(waiting.number, &waiting.shown, timeout)?;
                status()?
            }
            status => status,
        };
        Ok(AtGate { item: item.name, status, review })
    }

    /// Reviews the frozen bytes. Text that must never appear is refused, and logged.
    pub fn review(self, item: &ReleaseItem, frozen: &Frozen, actor: &str) -> Result<Review> {
        let (system, policy, root) = (&self.0.system, &self.0.project.policy, self.0.root()?);
        let review = review_item(system, policy, root, &root.join(&item.name), &frozen.path())?;
        if review.is_refused() {
            let reason = "it holds text that must never appear";
            self.log(self.entry(&item.name, actor, LogStatus::Denied, reason))?;
            return Err(ReleaseError::BlockedText {
                item: item.name.clone(),
                review: review.into(),
            });
        }
        Ok(review)
    }

    fn ensure_text_is_approved(
        self,
        decisions: &ItemDecisions,
        item: &ReleaseItem,
        text: &FileManifest,
    ) -> Result<()> {
        let why = match decisions.at_gate(Kind::Draft, &text.fingerprint()) {
            Some(status) if status.is_approval_in_force() => return Ok(()),
            Some(status) => told(status),
            None => format!(
                "is not approved as it is now. Run `vetogate submit {} --gate text`.",
                self.as_typed(&item.name)
            ),
        };
        Err(ReleaseError::TextGateFirst { item: item.name.clone(), why })
    }

    /// `text` is given at the text gate alone.
    fn request(
        self,
        actor: &str,
        decisions: &ItemDecisions,
        item: &ReleaseItem,
        frozen: &Frozen,
        text: Option<&FileManifest>,
        review: &Review,
    ) -> RequestBody {
        let name = &item.name;
        let (kind, consequence) = match text {
            Some(_) => (Kind::Draft, format!("approves the text of {name}, and publishes nothing")),
            None => {
                (Kind::Release, format!("gives {name} its final approval, so it can be published"))
            }
        };
        let mut sections = vec![section("Review", review.to_string())];
        // A rejection is shown only until the person has approved a later version.
        let last = decisions.all().find(|it| it.state != RequestState::Waiting);
        if let Some(back) = last.filter(|it| it.state == RequestState::SentBack) {
            sections.extend(back.reason().map(|reason| section("Why it was sent back", reason)));
            let old = back
                .submission
                .as_ref()
                .and_then(|it| item.copy(it.release_request().fingerprint()?));
            sections.extend(old.iter().flat_map(|old| since_sent_back(old, frozen)));
        }
        sections.extend(contents(frozen));
        sections.extend(binding(name, &frozen.manifest, text));
        self.0.document(kind, actor, &consequence, sections)
    }
}

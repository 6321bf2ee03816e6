//! One request, as one person sees it.

use askama::Template;
use vetogate_authority::DecisionStatus;
use vetogate_authority::decisions::{RecordOrigin, RecordTerms};
use vetogate_queue::{Request, SignedDecision};
use vetogate_requests::layout::{Block, RequestLayout};
use vetogate_sign::{Approval, Content, Outcome, Quorum, RequestState};
use vetogate_sys::System;
use vetogate_text::duration;

use super::blocks::Blocks;
use super::choice::{arguments, reaches};
use super::gallery::Gallery;
use super::person::Person;
use super::progress::Progress;
use super::roster::RosterProject;
use super::text::text;

#[derive(Template)]
#[template(path = "card.html")]
pub struct Card<'a> {
    pub request: &'a Request,
    pub project: &'a RosterProject,
    progress: &'a Progress,
    /// The person's name in this project.
    name: &'a str,
    system: &'a System,
}

/// A decision on the request. The queue is not trusted, so its signatures are verified.
struct Told<'a> {
    ruling: &'a SignedDecision,
    /// `None` if no current signer has signed it.
    signers: Option<Vec<String>>,
}

impl<'a> Card<'a> {
    /// `None` unless the request is this person's to decide.
    pub fn new(progress: &'a Progress, person: &'a Person) -> Option<Self> {
        let (request, system) = (&progress.request, &person.system);
        let (project, name) = person.role(&request.shown)?;
        Some(Self { request, project, progress, name, system })
    }

    pub fn is_open(&self) -> bool {
        self.request.state == RequestState::Waiting
    }

    /// The number of signatures so far. When it grows, the page offers to redraw the card.
    pub fn signatures(&self) -> usize {
        self.request.pending.iter().map(|ruling| ruling.signers.len()).sum()
    }

    /// A class in the style sheet, and a label.
    pub fn badge(&self) -> (&'static str, &'static str) {
        match (self.request.state, &self.request.shown.content) {
            (RequestState::Waiting, _) if self.request.awaited => ("good", "Agent waiting"),
            (RequestState::Waiting, Content::Call { .. } | Content::Questions { .. }) => {
                ("", "Agent not waiting")
            }
            (RequestState::Waiting, _) => ("warn", "Waiting"),
            (RequestState::Approved, Content::Questions { .. }) => ("good", "Answered"),
            (RequestState::Approved, _) => ("good", "Approved"),
            (RequestState::SentBack, _) if self.is_item() => ("bad", "Sent back"),
            (RequestState::Killed, _) if self.is_item() => ("bad", "Killed"),
            (RequestState::SentBack, _) => ("bad", "Rejected"),
            (RequestState::Killed, _) => ("bad", "Barred"),
            (RequestState::Revoked, _) => ("warn", "Revoked"),
            (RequestState::Expired, _) => ("", "Expired"),
        }
    }

    /// What has become of the request, unless its badge says that already.
    pub fn status(&self) -> Option<DecisionStatus> {
        Some(self.progress.status).filter(|status| status.adds_to(self.request.state))
    }

    pub fn time_left(&self) -> String {
        let left = duration::between(self.system.now(), self.request.expires);
        format!("{} left", duration::rough(left))
    }

    /// An item's blocks come with a preview of it.
    fn content(&self, blocks: &[Block]) -> askama::Result<String> {
        let form_of = self.is_open().then_some(self.request.number);
        match Gallery::of(self.system, self.request, blocks) {
            Some(gallery) => gallery.render(),
            None => Blocks { blocks: blocks.to_vec(), form_of }.render(),
        }
    }

    /// A draft or a release, which is sent back for another try or killed for good.
    fn is_item(&self) -> bool {
        vetogate_authority::items::ReleaseRequest(&self.request.shown).item().is_some()
    }

    fn asks_questions(&self) -> bool {
        matches!(self.request.shown.content, Content::Questions { .. })
    }

    /// The titles of the answers that a signer may overturn.
    fn answers(&self) -> Vec<&'a str> {
        RecordTerms::of(&self.request.shown).answers().map(|(_, it)| it.title.as_str()).collect()
    }

    fn needs_reason(&self) -> bool {
        self.request.shown.content.kind().rules().needs_reason
    }

    fn rulings(&self) -> Vec<Told<'a>> {
        let Request { pending, decided, revoked, .. } = self.request;
        let told = |ruling: &'a SignedDecision| {
            let verified = self.project.trust.verify(&ruling.proof, &Quorum::ONE).ok();
            Told { ruling, signers: verified.map(|it| it.signers().iter().cloned().collect()) }
        };
        pending.iter().chain(decided).chain(revoked).map(told).collect()
    }

    /// Why the decision's record could not be committed or pushed.
    fn trouble(&self) -> Option<String> {
        RecordOrigin::trouble(
            self.system,
            &self.request.shown,
            self.request.latest_decision()?.claim.id,
        )
    }

    fn can_join(&self, told: &Told) -> bool {
        let lacks_mine = |names: &Vec<String>| names.iter().all(|name| name != self.name);
        self.is_open()
            && self.progress.joinable.contains(&told.ruling.claim.id)
            && told.signers.as_ref().is_some_and(lacks_mine)
    }

    /// False while an approval waits for a second signer, since a new one would not complete it.
    fn can_approve(&self) -> bool {
        self.progress.joinable.is_empty()
    }

    fn can_kill(&self) -> bool {
        self.request.shown.session.is_some() && !self.request.shown.scopes.is_empty()
    }

    fn can_revoke(&self) -> bool {
        self.request.latest_decision().is_some_and(|ruling| {
            let lasts = matches!(
                ruling.claim.outcome,
                Outcome::Approved(Approval::Grant(_)) | Outcome::Killed { .. }
            );
            lasts && !self.progress.status.is_final()
        })
    }
}

impl Told<'_> {
    fn terms(&self) -> String {
        vetogate_requests::terms(&self.ruling.claim)
    }

    fn changed_input(&self) -> Option<Blocks> {
        match &self.ruling.claim.outcome {
            // A plan's `arguments` are overturned answers, which `terms` shows already.
            Outcome::Approved(Approval::Grant(grant)) if grant.uses.is_some() => {
                grant.arguments.as_ref().map(|it| Block::arguments("Runs in its place", it).into())
            }
            _ => None,
        }
    }
}

//! What people have decided about an item, as far as signatures bear it out.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use vetogate_authority::{Grants, Held, ProjectPolicy};
use vetogate_sign::{Kind, Outcome, Proof, Trust, Verified};
use vetogate_sys::{Clock, System};

use super::{Item, Manifest, ReleaseRequest, Result, Submission};

/// What the queue says of a request.
pub enum Heard {
    Waiting,
    Decided(Proof),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Waiting,
    Approved,
    SentBack,
    Killed,
}

/// Where one request stands.
pub struct Ruling<'a> {
    pub answer: Answer,
    pub submission: &'a Submission,
    pub verified: Option<Verified>,
    /// An approval that can be used.
    pub held: Option<&'a Held>,
}

impl Ruling<'_> {
    pub fn reason(&self) -> Option<String> {
        self.verified.as_ref()?.decision().reason.clone()
    }
}

/// The decisions on some items' requests.
pub struct Decisions {
    trust: Trust,
    heard: HashMap<u64, Heard>,
    held: Vec<Held>,
}

impl Decisions {
    /// `heard` leaves out the requests that have expired or cannot be found.
    pub fn gather<'a>(
        system: &System,
        project: &ProjectPolicy,
        items: impl IntoIterator<Item = &'a Item>,
        heard: HashMap<u64, Heard>,
    ) -> Result<Self> {
        let submissions = items.into_iter().flat_map(|item| &item.submissions);
        let asked: HashSet<_> = submissions.map(|it| it.shown.content.digest()).collect();
        let trust = project.trust();
        let held = Grants::new(system).held(&trust, |_, about| asked.contains(&about))?;
        Ok(Self { trust, heard, held })
    }

    /// `None` once a request has expired, or its approval is spent, revoked or out of date.
    fn ruling<'a>(&'a self, submission: &'a Submission) -> Option<Ruling<'a>> {
        let (shown, now) = (&submission.shown, Clock::real().now());
        let is_for = |it: &&Held| {
            it.verified.decision().request == Some(submission.number)
                && it.verified.grant_for(shown, now).is_ok()
        };
        let held = self.held.iter().find(is_for);
        let (answer, verified) = match (held, self.heard.get(&submission.number)) {
            (Some(held), _) => (Answer::Approved, Some(held.verified.clone())),
            (None, Some(Heard::Waiting)) => (Answer::Waiting, None),
            (None, Some(Heard::Decided(proof))) => {
                let answer = match proof.claim()?.outcome {
                    Outcome::SentBack => Answer::SentBack,
                    Outcome::Killed { .. } => Answer::Killed,
                    _ => return None,
                };
                (answer, Some(self.trust.verify_for(proof, shown).ok()?))
            }
            (None, None) => return None,
        };
        Some(Ruling { answer, submission, verified, held })
    }

    /// The rulings on the requests that are `wanted`, newest first.
    pub fn rulings<'a>(
        &'a self,
        item: &'a Item,
        wanted: impl Fn(ReleaseRequest<'_>) -> bool + 'a,
    ) -> impl Iterator<Item = Ruling<'a>> {
        let submissions =
            item.submissions.iter().rev().filter(move |it| wanted(it.release_request()));
        submissions.filter_map(|submission| self.ruling(submission))
    }

    /// The latest request with this answer, whatever bytes it was about.
    pub fn last<'a>(&'a self, item: &'a Item, answer: Answer) -> Option<Ruling<'a>> {
        self.rulings(item, |_| true).find(|ruling| ruling.answer == answer)
    }

    /// Where exactly these bytes stand at one gate.
    pub fn at_gate<'a>(
        &'a self,
        item: &'a Item,
        kind: Kind,
        bytes: &Manifest,
    ) -> Option<Ruling<'a>> {
        let fingerprint = bytes.fingerprint();
        let fits =
            move |it: ReleaseRequest<'_>| it.kind() == kind && it.covers() == Some(&fingerprint);
        self.latest(item, fits)
    }

    /// Where the latest request that is `wanted` stands, unless the item has been killed.
    pub fn latest<'a>(
        &'a self,
        item: &'a Item,
        wanted: impl Fn(ReleaseRequest<'_>) -> bool,
    ) -> Option<Ruling<'a>> {
        let latest =
            || self.ruling(item.submissions.iter().rfind(|it| wanted(it.release_request()))?);
        self.last(item, Answer::Killed).or_else(latest)
    }
}

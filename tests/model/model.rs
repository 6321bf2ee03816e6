//! What may be allowed, worked out from nothing but a list of what a person has signed.

use jiff::Timestamp;
use vetogate_sys::Id;

/// Something that an agent tries to do, and that takes a signature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Attempt {
    Push {
        branch: &'static str,
        flags: &'static str,
        session: &'static str,
    },
    /// Publishing one version of the project's only item.
    Release {
        version: &'static str,
    },
    EditRedZone,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// That very call or release, from any session.
    Once,
    /// The same target in the same session.
    ForSession,
    /// The same target in any session.
    ForATime,
    Kill,
}

#[derive(Debug, Clone)]
pub struct Signed {
    pub id: Id,
    pub attempt: Attempt,
    pub verdict: Verdict,
    pub expires: Timestamp,
}

#[derive(Debug, Clone, Default)]
pub struct Model {
    /// Without what has been used up or revoked.
    pub signed: Vec<Signed>,
    pub is_paused: bool,
}

impl Attempt {
    fn is_same_call(self, other: Self) -> bool {
        match (self, other) {
            (Self::Push { branch, flags, .. }, Self::Push { branch: to, flags: with, .. }) => {
                (branch, flags) == (to, with)
            }
            _ => self == other,
        }
    }
}

impl Model {
    pub fn allows(&self, attempt: Attempt, now: Timestamp) -> bool {
        // A pause stops agents' calls. A release is a command of its own, which people run too.
        let is_paused = self.is_paused && !matches!(attempt, Attempt::Release { .. });
        let about = || self.signed.iter().filter(|it| it.covers(attempt, now));
        !is_paused && about().count() > 0 && about().all(|it| it.verdict != Verdict::Kill)
    }

    /// Whether not even a person at the client's prompt may let it run.
    pub fn bars(&self, attempt: Attempt, now: Timestamp) -> bool {
        self.signed.iter().any(|it| it.verdict == Verdict::Kill && it.covers(attempt, now))
    }

    /// Uses up the oldest approval for one use. If damage may have taken that one, and another
    /// covers the attempt too, there is no telling which was used, so none is used up.
    pub fn spend(&mut self, attempt: Attempt, now: Timestamp, is_damaged: bool) {
        let about = || self.signed.iter().filter(|it| it.covers(attempt, now));
        let spent = about().find(|it| it.verdict == Verdict::Once).map(|it| it.id);
        if !(is_damaged && about().count() > 1) {
            self.signed.retain(|it| Some(it.id) != spent);
        }
    }

    pub fn revoke(&mut self, id: Id) {
        self.signed.retain(|it| it.id != id);
    }
}

impl Signed {
    fn covers(&self, attempt: Attempt, now: Timestamp) -> bool {
        use Attempt::{Push, Release};
        let fits = match (self.verdict, self.attempt, attempt) {
            (Verdict::ForATime, Push { branch, .. }, Push { branch: to, .. }) => branch == to,
            (
                Verdict::ForSession | Verdict::Kill,
                Push { branch, session, .. },
                Push { branch: to, session: from, .. },
            ) => (branch, session) == (to, from),
            (Verdict::Kill, Release { .. }, Release { .. }) => true,
            _ => self.attempt.is_same_call(attempt),
        };
        fits && now < self.expires
    }
}

//! Turns a person's replies into the statement that they sign.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use vetogate_queue::{Error as QueueError, Request};
use vetogate_sign::{Approval, Content, Cover, Decision, Gives, Outcome, RequestState, Statement};

use crate::deciders::{Deciders, DecidersCache};
use crate::{Choice, Error, Reach, Reply, Requests, Result, consequence, lasting, periods};

const LONGEST_SCOPE: Duration = Duration::from_hours(30 * 24);
/// No agent client reports that a session is over, so an approval for a session expires after this.
const SESSION_SCOPE: Duration = Duration::from_hours(24);

impl Requests {
    /// Nothing is stored until the signed statement is submitted.
    pub fn draft(&self, choices: &[Choice]) -> Result<Statement> {
        let (now, mut known, mut decisions) =
            (self.system.now(), DecidersCache::new(self), Vec::new());
        for choice in choices {
            let request = self.queue()?.get(choice.number)?;
            let deciders = known.of(&request)?;
            if matches!(choice.reply, Reply::Approve { .. } | Reply::Join(_))
                && request.state == RequestState::Waiting
                && let Some(project) = &deciders.project
            {
                consequence::check(&self.system, project, &request.shown)?;
            }
            // If the project is on this machine, its policy sets the expiry, also for a remote
            // agent.
            let deciders = known.named(&request.shown.project, false)?;
            decisions.push(Drafter { request: &request, deciders, now }.decision(choice)?);
        }
        crate::published::check_together(&decisions)?;
        Ok(Statement::new(decisions, now)?)
    }
}

struct Drafter<'a> {
    request: &'a Request,
    deciders: &'a Deciders,
    now: Timestamp,
}

impl Drafter<'_> {
    fn decision(&self, choice: &Choice) -> Result<Decision> {
        let Request { number, shown, state, decided, .. } = self.request;
        let feedback = choice.feedback.as_deref().filter(|text| !text.trim().is_empty());
        let outcome = match (&choice.reply, state) {
            (Reply::Revoke, _) => {
                let earlier = decided.as_ref().filter(|_| *state != RequestState::Revoked);
                let earlier = earlier.ok_or(QueueError::NothingToRevoke(*number))?;
                Outcome::Revoked(earlier.claim.id)
            }
            (_, RequestState::Expired) => return Err(QueueError::Expired(*number).into()),
            (_, state) if *state != RequestState::Waiting => {
                return Err(QueueError::AlreadyDecided(*number).into());
            }
            (Reply::Join(id), _) => {
                let joined = self.pending().find(|decision| decision.id == *id);
                return joined
                    .ok_or_else(|| self.unsuitable("no such approval waits for a signer"));
            }
            (Reply::Approve { reach, arguments }, _) => {
                if choice.reply == Reply::APPROVE
                    && let Some(joined) = self.pending().filter(is_plain).find(|begun| {
                        feedback.is_none_or(|text| begun.reason.as_deref() == Some(text.trim()))
                    })
                {
                    return Ok(joined);
                }
                if feedback.is_none() && shown.content.kind().rules().needs_reason {
                    return Err(self.unsuitable("this is signed with a reason, so give one"));
                }
                self.approval(*reach, arguments.as_ref())?
            }
            (Reply::SendBack, _) => Outcome::SentBack,
            (Reply::Kill, _) => Outcome::kill(shown),
            (Reply::Answer(answers), _) => Outcome::answer(shown, answers.clone())?,
        };
        self.request.decision(outcome, feedback).map_err(|error| self.unsuitable(error))
    }

    fn pending(&self) -> impl Iterator<Item = Decision> {
        self.deciders.joinable(self.request).into_iter()
    }

    fn approval(&self, reach: Reach, arguments: Option<&Value>) -> Result<Outcome> {
        let shown = &self.request.shown;
        let after = |time: Duration| self.now.checked_add(time).unwrap_or(Timestamp::MAX);
        let policy = self.deciders.project.as_ref().map(|project| project.policy.clone());
        let policy = policy.unwrap_or_default();
        if matches!(shown.content.kind().rules().approval, Gives::ManyUses | Gives::OpenPaths) {
            return lasting::approval(shown, reach, arguments, self.now, policy.decisions().lasts)
                .map_err(|why| self.unsuitable(why));
        }
        let expires = after(periods::lasts(shown, &policy));
        let changed = match (&shown.content, arguments) {
            (_, None) => None,
            (Content::Call { input, .. }, Some(new @ Value::Object(_))) => {
                (new != input).then_some(new)
            }
            (Content::Call { .. }, Some(_)) => {
                return Err(self.unsuitable("changed arguments must be a JSON object"));
            }
            _ => return Err(self.unsuitable("only a call has arguments to change")),
        };
        let outcome = match (reach, changed) {
            (Reach::Once, None) => Outcome::approve(shown, expires),
            (Reach::Once, Some(new)) => Ok(Outcome::approve_changed(shown, new.clone(), expires)),
            (_, Some(_)) => {
                return Err(self.unsuitable("changed arguments are approved for one run"));
            }
            (Reach::Session, None) => Outcome::approve_for_session(shown, after(SESSION_SCOPE)),
            (Reach::For(time), None) if time.is_zero() || time > LONGEST_SCOPE => {
                return Err(self.unsuitable("a scope lasts for some time, and at most 30 days"));
            }
            (Reach::For(time), None) => Ok(Outcome::approve_until(shown, after(time))),
        };
        outcome.map_err(|error| self.unsuitable(error))
    }

    fn unsuitable(&self, why: impl ToString) -> Error {
        Error::Unsuitable { number: self.request.number, why: why.to_string() }
    }
}

/// Whether it approves exactly what was shown. A plain `approve` adds its signature only to such an
/// approval, and never to one with a wider scope or changed arguments.
fn is_plain(decision: &Decision) -> bool {
    match &decision.outcome {
        Outcome::Approved(Approval::Grant(grant)) => {
            matches!(grant.covers, Cover::Digest(_)) && grant.arguments.is_none()
        }
        Outcome::Approved(Approval::Policy { .. } | Approval::Resume { .. }) => true,
        _ => false,
    }
}

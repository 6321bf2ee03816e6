//! One human decision, and the ways to make one from what was shown.

use std::num::NonZeroU32;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vetogate_sys::{Digest, Id};

use crate::{Answers, Content, Cover, Gives, Grant, Invalid, Kind, RequestBody, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The same however often the decision is copied or signed, so it is spent once.
    pub id: Id,
    pub project: String,
    /// The request's number, unless it was decided without passing through the queue.
    pub request: Option<u64>,
    pub kind: Kind,
    pub shown: Digest,
    pub outcome: Outcome,
    /// Feedback for the agent, and the record of why.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Outcome {
    Approved(Approval),
    SentBack,
    /// Also bars these scopes for the rest of the agent session.
    Killed {
        scopes: Vec<Scope>,
        session: Option<String>,
    },
    /// Takes back an earlier decision.
    Revoked(Id),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Approval {
    Grant(Grant),
    Answers(Answers),
    Policy { digest: Digest, previous: Option<Digest> },
    Resume { pause: Id },
}

impl Outcome {
    /// Approves exactly what was shown. A call or document gets one use before `expires`.
    pub fn approve(shown: &RequestBody, expires: Timestamp) -> Result<Self, Invalid> {
        Ok(Self::Approved(match &shown.content {
            Content::Call { .. } | Content::Document { .. } => {
                Approval::Grant(single_use(shown, expires))
            }
            Content::Policy { text, previous, .. } => {
                Approval::Policy { digest: Digest::of(text), previous: *previous }
            }
            Content::Resume { pause } => Approval::Resume { pause: *pause },
            Content::Questions { .. } => return Err(Invalid::because("questions take answers")),
        }))
    }

    /// Approves one run of `arguments` in place of the call that was shown.
    pub fn approve_changed(shown: &RequestBody, arguments: Value, expires: Timestamp) -> Self {
        let grant = Grant { arguments: Some(arguments), ..single_use(shown, expires) };
        Self::Approved(Approval::Grant(grant))
    }

    /// Approves the same rules and targets, for any agent session, until `expires`.
    pub fn approve_until(shown: &RequestBody, expires: Timestamp) -> Self {
        Self::Approved(Approval::Grant(widened(shown, expires)))
    }

    /// Approves the same rules and targets for the agent session that asked.
    pub fn approve_for_session(shown: &RequestBody, expires: Timestamp) -> Result<Self, Invalid> {
        Invalid::unless(shown.session.is_some(), "this request comes from no agent session")?;
        let grant = Grant { session: shown.session.clone(), ..widened(shown, expires) };
        Ok(Self::Approved(Approval::Grant(grant)))
    }

    pub fn answer(shown: &RequestBody, answers: Answers) -> Result<Self, Invalid> {
        let Content::Questions { questions, .. } = &shown.content else {
            return Err(Invalid::because("this request asks no questions"));
        };
        questions.check(&answers)?;
        Ok(Self::Approved(Approval::Answers(answers)))
    }

    pub fn kill(shown: &RequestBody) -> Self {
        Self::Killed { scopes: shown.scopes.clone(), session: shown.session.clone() }
    }

    pub fn is_approval(&self) -> bool {
        matches!(self, Self::Approved(_))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Approved(_) => "approved",
            Self::SentBack => "sent-back",
            Self::Killed { .. } => "killed",
            Self::Revoked(_) => "revoked",
        }
    }
}

fn single_use(shown: &RequestBody, expires: Timestamp) -> Grant {
    let covers = Cover::Digest(shown.content.digest());
    Grant { covers, session: None, uses: Some(NonZeroU32::MIN), expires, arguments: None }
}

fn widened(shown: &RequestBody, expires: Timestamp) -> Grant {
    let covers = Cover::Scopes(shown.scopes.clone());
    Grant { covers, session: None, uses: None, expires, arguments: None }
}

impl Decision {
    pub fn new(
        shown: &RequestBody,
        request: Option<u64>,
        outcome: Outcome,
        reason: Option<&str>,
    ) -> Result<Self, Invalid> {
        let decision = Self {
            id: Id::random()?,
            project: shown.project.clone(),
            request,
            kind: shown.content.kind(),
            shown: shown.digest(),
            outcome,
            reason: reason.map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned),
        };
        decision.validate()?;
        Ok(decision)
    }

    /// What it gives, if it is an approval that can be used.
    pub fn grant(&self) -> Option<&Grant> {
        match &self.outcome {
            Outcome::Approved(Approval::Grant(grant)) => Some(grant),
            _ => None,
        }
    }

    /// A new decision that takes this one back.
    pub fn revocation(&self, reason: Option<&str>) -> Result<Self, Invalid> {
        let (outcome, reason) = (Outcome::Revoked(self.id), reason.map(str::to_owned));
        Ok(Self { id: Id::random()?, outcome, reason, ..self.clone() })
    }

    /// Signers are limited by kind, so an approval must not give what belongs to another kind.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        let Outcome::Approved(approval) = &self.outcome else { return Ok(()) };
        let gives = self.kind.rules().approval;
        let fits = match approval {
            Approval::Answers(_) => gives == Gives::Answers,
            Approval::Policy { .. } => gives == Gives::NewPolicy,
            Approval::Resume { .. } => gives == Gives::EndOfPause,
            Approval::Grant(grant) => {
                grant.validate(self.kind)?;
                gives.is_grant()
            }
        };
        Invalid::unless(fits, format_args!("this approval does not suit a {} request", self.kind))
    }
}

//! What has become of a decision.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use vetogate_sign::{Proof, RequestState, Verified};

/// How far a signer's clock may be ahead of this machine's.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(10);

/// When an approval with this date starts to count. One from the future would otherwise outlast
/// its term, or come back after its end.
pub(crate) fn counts_from(made: Timestamp) -> Timestamp {
    made.checked_sub(CLOCK_SLACK).unwrap_or(Timestamp::MIN)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecisionStatus {
    /// Nobody has decided, or a signature is lacking.
    Waiting,
    /// A yes that can be used, or a no that holds.
    InForce,
    /// It has done all that it can do.
    Used,
    /// What it covered has changed since.
    NoLongerFits,
    /// A later plan or submission, or a kill, has taken its place.
    Replaced,
    Expired,
    Revoked,
    /// It does not verify, is dated in the future, or its file is lost.
    Void,
    /// It is for another machine, which alone knows whether it was used.
    Elsewhere,
}

impl DecisionStatus {
    /// Whether it says more than the request's state does.
    pub fn adds_to(self, state: RequestState) -> bool {
        !matches!(
            (self, state),
            (Self::Waiting, RequestState::Waiting)
                | (Self::Expired, RequestState::Expired)
                | (Self::Revoked, RequestState::Revoked)
        )
    }

    /// Whether the decision can never take effect again. One that no longer fits can, if its
    /// files are changed back.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Used | Self::Expired | Self::Revoked)
    }
}

impl fmt::Display for DecisionStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Waiting => "waiting",
            Self::InForce => "in force",
            Self::Used => "used",
            Self::NoLongerFits => "no longer fits",
            Self::Replaced => "replaced",
            Self::Expired => "expired",
            Self::Revoked => "revoked",
            Self::Void => "void",
            Self::Elsewhere => "for another machine",
        })
    }
}

/// A request, as far as signatures bear out what its queue says.
#[derive(Debug, Clone)]
pub struct RequestStatus {
    pub number: u64,
    /// What the person decided.
    pub state: RequestState,
    /// What has become of that.
    pub status: DecisionStatus,
    pub decided: Option<(Verified, Proof)>,
}

impl RequestStatus {
    /// Whether it is a yes that has taken effect, such as a proposal that has been applied.
    pub fn is_used_approval(&self) -> bool {
        self.state == RequestState::Approved && self.status == DecisionStatus::Used
    }

    pub fn verified(&self) -> Option<&Verified> {
        self.decided.as_ref().map(|(verified, _)| verified)
    }
}

//! How long a request can be decided, and how long a single-use approval is valid. A command from
//! `propose --run` gets longer, since no agent is blocked on it.

use std::time::Duration;

use vetogate_gate::queued::is_queued;
use vetogate_policy::Policy;
use vetogate_sign::{Gives, Kind, RequestBody};

pub fn waits(shown: &RequestBody) -> Duration {
    if is_queued(shown) { Kind::Proposal } else { shown.content.kind() }.rules().waits
}

pub fn lasts(shown: &RequestBody, policy: &Policy) -> Duration {
    match shown.content.kind().rules().approval {
        Gives::OneUse(Some(time)) => time,
        _ if is_queued(shown) => policy.approvals().lasts_if_queued,
        _ => policy.approvals().lasts,
    }
}

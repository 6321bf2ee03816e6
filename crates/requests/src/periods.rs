//! How long a request waits, and how long its approval can be used. Documents get longer than a
//! call: nobody is held up by one, and an approval fits only what was shown.

use std::time::Duration;

use vetogate_gate::queued::is_queued;
use vetogate_policy::Policy;
use vetogate_sign::{Kind, RequestBody};

const DAY: Duration = Duration::from_hours(24);

pub fn open_for(shown: &RequestBody) -> Duration {
    match shown.content.kind() {
        Kind::Draft | Kind::Release | Kind::Plan | Kind::Proposal | Kind::Code => DAY * 7,
        _ if is_queued(shown) => DAY * 7,
        _ => DAY,
    }
}

pub fn lasts(shown: &RequestBody, policy: &Policy) -> Duration {
    match shown.content.kind() {
        Kind::Draft | Kind::Release => DAY * 30,
        Kind::Proposal => DAY * 7,
        _ if is_queued(shown) => policy.approvals().lasts_if_queued,
        _ => policy.approvals().lasts,
    }
}

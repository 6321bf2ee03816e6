//! How long a request waits, and how long its approval can be used. Drafts and releases get
//! longer than a call: nobody is held up by one, and an approval fits only the very same bytes.

use std::time::Duration;

use vetogate_sign::Kind;

const DAY: Duration = Duration::from_hours(24);

fn is_content(kind: Kind) -> bool {
    matches!(kind, Kind::Draft | Kind::Release)
}

pub fn open_for(kind: Kind) -> Duration {
    if is_content(kind) { DAY * 7 } else { DAY }
}

/// `usual` is what the policy gives an approval of a call.
pub fn lasts(kind: Kind, usual: Duration) -> Duration {
    if is_content(kind) { DAY * 30 } else { usual }
}

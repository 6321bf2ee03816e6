//! Approving a plan, an override or a code review, which can be used any number of times until it
//! expires.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use vetogate_authority::decisions::RecordTerms;
use vetogate_sign::{Approval, Cover, Grant, Outcome, RequestBody};

use crate::Reach;

/// `overturned` holds the signer's own answers by number, and `lasts` is the policy's limit.
pub fn approval(
    shown: &RequestBody,
    reach: Reach,
    overturned: Option<&Value>,
    now: Timestamp,
    lasts: Duration,
) -> Result<Outcome, String> {
    let terms = RecordTerms::of(shown);
    let (latest, longest) = (terms.latest_end(now, lasts), terms.longest(lasts));
    let expires = match reach {
        Reach::Once => terms.asked_end(now).map_or(latest, |end| end.min(latest)),
        Reach::For(time) if time <= longest => now.checked_add(time).unwrap_or(latest),
        Reach::For(_) => return Err(format!("it may last {} hours", longest.as_secs() / 3600)),
        Reach::Session => return Err("only a call is approved for a session".into()),
    };
    if expires <= now {
        return Err("its last day has passed".into());
    }
    let answers = overturned.map(|it| it.as_object().ok_or("overturned answers are an object"));
    let answers = answers.transpose()?.filter(|answers| !answers.is_empty());
    for (number, answer) in answers.into_iter().flatten() {
        if terms.answers().all(|(own, _)| own != number) {
            return Err(format!("it has no answer {number} to overturn"));
        }
        if answer.as_str().is_none_or(|text| text.trim().is_empty()) {
            return Err(format!("say what takes the place of answer {number}"));
        }
    }
    Ok(Outcome::Approved(Approval::Grant(Grant {
        covers: Cover::Digest(shown.content.digest()),
        session: None,
        uses: None,
        expires,
        arguments: answers.cloned().map(Value::Object),
    })))
}

//! Requests and statements to put in a queue.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use vetogate_queue::{Listing, Queue, Request};
use vetogate_sign::{Content, Decision, Outcome, RequestBody, Signature, Signed, Statement};

pub const LONG: Duration = Duration::from_secs(3600);

pub fn later() -> Timestamp {
    Timestamp::now() + LONG
}

pub fn call(command: &str) -> RequestBody {
    let content = Content::Call {
        tool: "Bash".into(),
        input: json!({"command": command}),
        directory: "/shop".into(),
        facts: Vec::new(),
    };
    RequestBody::new("shop", "claude", "runs a command", content)
}

pub async fn file(queue: &Queue, shown: &RequestBody) -> Request {
    queue.get(queue.file(shown, later()).await.unwrap().number).await.unwrap()
}

pub fn approval(request: &Request) -> Decision {
    request.decision(Outcome::approve(&request.shown, later()).unwrap(), None).unwrap()
}

/// The queue verifies nothing, so any text serves as a signature.
pub fn signed(decisions: &[&Decision]) -> Signed {
    let decisions = decisions.iter().copied().cloned().collect();
    let statement = Statement::new(decisions, Timestamp::now()).unwrap();
    Signed { statement, signature: Signature::Ssh("unchecked".into()) }
}

pub fn numbers(listing: &Listing) -> Vec<u64> {
    listing.requests.iter().map(|request| request.number).collect()
}

//! The flags and the output that the commands which file a request share.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use serde_json::{Value, json};
use vetogate_authority::RequestStatus;
use vetogate_requests::Filing;
use vetogate_sign::{RequestBody, RequestState, Verified};
use vetogate_sys::System;
use vetogate_text::escape_lines;

use crate::setup::current_folder;
use crate::terminal::{BAD, Exit, GOOD, WARN, paint, print_json};

#[derive(clap::Args)]
pub struct FilingFlags {
    /// How long to wait for the decision before exiting with 3, such as 30s or 10m
    #[arg(long, value_name = "TIME", default_value = "0s")]
    pub wait: SignedDuration,
    /// Who asks, as the person will see it
    #[arg(long, value_name = "NAME", default_value = "an agent")]
    pub actor: String,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl FilingFlags {
    pub fn wait(&self) -> Duration {
        self.wait.try_into().unwrap_or_default()
    }

    pub fn file(&self, filing: &Filing, shown: &RequestBody) -> Result<RequestStatus> {
        Ok(filing.file(shown, self.wait(), say_waiting)?)
    }
}

/// For the project of the current folder.
pub fn here() -> Result<Filing> {
    Ok(Filing::at(System::from_env()?, &current_folder()?)?)
}

pub fn say_waiting(number: u64) {
    // Standard output may be JSON, and a closed standard error is no reason not to wait.
    let _ = writeln!(io::stderr(), "Request {number} waits for a person.");
}

pub fn exit_for(state: RequestState) -> Exit {
    match state {
        RequestState::Approved => Exit::Done,
        RequestState::Waiting => Exit::Waiting,
        RequestState::Expired
        | RequestState::SentBack
        | RequestState::Killed
        | RequestState::Revoked => Exit::Refused,
    }
}

pub fn json_of(request: &RequestStatus) -> Value {
    json!({
        "version": 1,
        "request": request.number,
        "state": request.state,
        "reason": request.verified().and_then(|it| it.decision().reason.as_ref()),
        "signers": Vec::from_iter(request.verified().into_iter().flat_map(Verified::signers)),
    })
}

/// Prints [`json_of`] the request, followed by the fields of the object `more`.
pub fn report_json(request: &RequestStatus, more: Value) -> Result<Exit> {
    print_json(&joined(json_of(request), more))?;
    Ok(exit_for(request.state))
}

/// The fields of one JSON object, then those of another.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}

/// Tells the asker where the request stands.
pub fn report(request: &RequestStatus, as_json: bool) -> Result<Exit> {
    let RequestStatus { number, state, .. } = *request;
    match (request.verified(), state) {
        _ if as_json => print_json(&json_of(request))?,
        (Some(verified), _) => {
            let style = if state == RequestState::Approved { GOOD } else { BAD };
            let signers = escape_lines(&verified.names());
            outln!("{}", paint(style, format!("Request {number} is {state} by {signers}.")))?;
            verified
                .decision()
                .reason
                .iter()
                .try_for_each(|it| outln!("Reason: {}", escape_lines(it)))?;
        }
        (None, RequestState::Waiting) => {
            outln!("{}", paint(WARN, format!("Request {number} waits for a person.")))?;
            outln!("They decide it in their inbox, or with `vetogate approve {number}`.")?;
            outln!("Run this command again to hear the answer; `--wait 10m` waits for it.")?;
        }
        (None, _) => outln!("{}", paint(BAD, format!("Request {number} has expired.")))?,
    }
    Ok(exit_for(state))
}

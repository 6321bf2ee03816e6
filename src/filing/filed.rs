//! A request as it stands, and how its asker is told.

use anyhow::Result;
use serde_json::{Value, json};
use vetogate_queue::State;
use vetogate_sign::{Proof, Verified};
use vetogate_text::escape_lines;

use crate::terminal::{BAD, Exit, GOOD, WARN, paint, print_json};

pub struct Filed {
    pub number: u64,
    pub state: State,
    /// Verified against the accepted policy, and in force.
    pub decided: Option<(Verified, Proof)>,
}

impl Filed {
    pub fn is_approved(&self) -> bool {
        self.state == State::Approved
    }

    pub fn exit(&self) -> Exit {
        match self.state {
            State::Approved => Exit::Done,
            State::Waiting => Exit::Waiting,
            _ => Exit::Refused,
        }
    }

    pub fn json(&self) -> Value {
        let verified = self.decided.as_ref().map(|(verified, _)| verified);
        json!({
            "version": 1,
            "request": self.number,
            "state": self.state,
            "reason": verified.and_then(|it| it.decision().reason.as_ref()),
            "signers": Vec::from_iter(verified.into_iter().flat_map(Verified::signers)),
        })
    }

    pub fn report(&self, as_json: bool) -> Result<Exit> {
        if as_json {
            print_json(&self.json())?;
            return Ok(self.exit());
        }
        let (style, stands) = match self.state {
            State::Waiting => (WARN, "waits for a person"),
            State::Approved => (GOOD, "is approved"),
            State::Expired => (BAD, "has expired"),
            State::SentBack => (BAD, "is sent back"),
            State::Killed => (BAD, "is killed"),
            State::Revoked => (BAD, "is revoked"),
        };
        let number = self.number;
        let Some((verified, _)) = &self.decided else {
            outln!("{}", paint(style, format!("Request {number} {stands}.")))?;
            if self.state == State::Waiting {
                outln!("They decide it in their inbox, or with `vetogate approve {number}`.")?;
                outln!("Run this command again to hear the answer; `--wait 10m` waits for it.")?;
            }
            return Ok(self.exit());
        };
        let signers = escape_lines(&verified.names());
        outln!("{}", paint(style, format!("Request {number} {stands} by {signers}.")))?;
        if let Some(reason) = &verified.decision().reason {
            outln!("Reason: {}", escape_lines(reason))?;
        }
        Ok(self.exit())
    }
}

//! From the terms that a person gives on the command line to their reply to one request.

use serde_json::{Map, Value};
use vetogate_queue::Request;
use vetogate_sign::{Content, Kind};

use crate::{Reach, Reply};

#[derive(Debug)]
pub struct ApprovalTerms {
    pub reach: Reach,
    /// Replaces only the command in the tool's input.
    pub command: Option<String>,
    /// Replaces the whole input.
    pub arguments: Option<Map<String, Value>>,
    /// The signer's own answers to a plan's questions, by number.
    pub overturned: Vec<(String, String)>,
    /// Signs the approval that another signer began, on their terms.
    pub joins: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum UnsuitableTerms {
    #[error("no other signer has begun to approve this")]
    NothingToJoin,
    #[error("questions take answers: give them in `vetogate inbox`")]
    TakesAnswers,
    #[error("request {0} runs no command; see --arguments")]
    NoCommand(u64),
    #[error("only a plan has answers to overturn")]
    NoPlan,
}

impl ApprovalTerms {
    pub fn reply_to(&self, request: &Request) -> Result<Reply, UnsuitableTerms> {
        if self.joins {
            let begun = request.pending.last().map(|begun| Reply::Join(begun.claim.id));
            return begun.ok_or(UnsuitableTerms::NothingToJoin);
        }
        let arguments = match (&self.command, &request.shown.content) {
            (_, Content::Questions { .. }) => return Err(UnsuitableTerms::TakesAnswers),
            (_, content) if !self.overturned.is_empty() => {
                if content.kind() != Kind::Plan {
                    return Err(UnsuitableTerms::NoPlan);
                }
                Some(self.overturned.iter().cloned().collect())
            }
            (None, _) => self.arguments.clone().map(Value::Object),
            (Some(command), Content::Call { input: Value::Object(input), .. })
                if input.contains_key("command") =>
            {
                let mut input = input.clone();
                input.insert("command".to_owned(), command.as_str().into());
                Some(Value::Object(input))
            }
            (Some(_), _) => return Err(UnsuitableTerms::NoCommand(request.number)),
        };
        Ok(Reply::Approve { reach: self.reach, arguments })
    }
}

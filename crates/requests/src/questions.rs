//! Putting typed questions to a person.

use vetogate_sign::{Content, Invalid, Questions, RequestBody};
use vetogate_sys::Id;

use crate::{Error, Filing, Result};

impl Filing {
    pub fn ensure_someone_can_answer(&self) -> Result<()> {
        self.project.policy.signers().next().map(drop).ok_or(Error::NobodyToAnswer)
    }

    /// Files the questions as a new request, and returns its number and body.
    pub fn ask(&self, actor: &str, questions: Questions) -> Result<(u64, RequestBody)> {
        let consequence = match &*questions {
            [only] => format!("asks: {}", only.prompt),
            several => format!("asks {} questions", several.len()),
        };
        let content = Content::Questions { id: Id::random().map_err(Invalid::from)?, questions };
        let asked = RequestBody::new(&self.project.name, actor, &consequence, content);
        Ok((self.requests.file(&asked)?, asked))
    }

    /// The body of an earlier request. It must hold questions, and `expected` if those are given.
    pub fn asked(&self, number: u64, expected: Option<&Questions>) -> Result<RequestBody> {
        let asked = self.requests.filed_as(&self.project.name, number)?;
        match &asked.content {
            Content::Questions { questions, .. } if expected.is_none_or(|it| it == questions) => {
                Ok(asked)
            }
            Content::Questions { .. } => Err(Error::OtherQuestions(number)),
            _ => Err(Error::NoQuestions(number)),
        }
    }
}

//! The answer "I could not find out", which is never "there is none".

use std::fmt::Display;
use std::path::Path;

use crate::word;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{question} could not be found out ({cause})")]
pub struct Unknown {
    /// Such as "what is in /srv/app".
    pub question: String,
    pub cause: String,
}

impl Unknown {
    pub fn new(question: impl Into<String>, cause: impl Display) -> Self {
        Self { question: question.into(), cause: word::label(&cause.to_string()) }
    }

    /// `question` is completed by the path: "what is in".
    pub fn about(question: &str, path: &Path, cause: impl Display) -> Self {
        Self::new(format!("{question} {}", path.display()), cause)
    }

    /// What it means for a call, as the rest of a sentence that starts with "This".
    pub fn says(&self) -> String {
        format!("depends on {}, which could not be found out: {}", self.question, self.cause)
    }
}

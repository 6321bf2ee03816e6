//! Typed questions and their answers.

use std::collections::{BTreeMap, HashSet};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::Invalid;

const MOST_QUESTIONS: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// The key of its answer.
    pub name: String,
    pub prompt: String,
    #[serde(flatten)]
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Form {
    Confirm,
    Text,
    Choice { options: Vec<String> },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Answer {
    Confirm(bool),
    /// Free text, or the chosen option.
    Text(String),
}

/// Answers by the name of their question.
pub type Answers = BTreeMap<String, Answer>;

impl Question {
    /// Reads an answer as it is typed in a flag or a form field.
    pub fn read(&self, typed: &str) -> Result<Answer, Invalid> {
        let answer = match (&self.form, typed.trim().to_lowercase().as_str()) {
            (Form::Confirm, "yes" | "y" | "true") => Answer::Confirm(true),
            (Form::Confirm, "no" | "n" | "false") => Answer::Confirm(false),
            _ => Answer::Text(typed.to_owned()),
        };
        self.check(&answer)?;
        Ok(answer)
    }

    fn check(&self, answer: &Answer) -> Result<(), Invalid> {
        let wanted = match (&self.form, answer) {
            (Form::Confirm, Answer::Confirm(_)) | (Form::Text, Answer::Text(_)) => return Ok(()),
            (Form::Choice { options }, Answer::Text(text)) if options.contains(text) => {
                return Ok(());
            }
            (Form::Confirm, _) => "yes or no".to_owned(),
            (Form::Text, _) => "text".to_owned(),
            (Form::Choice { options }, _) => format!("one of {options:?}"),
        };
        Err(Invalid(format!("the answer to {:?} must be {wanted}", self.name)))
    }

    fn validate(&self) -> Result<(), Invalid> {
        let Self { name, prompt, form } = self;
        Invalid::unless(!name.trim().is_empty(), "a question needs a name")?;
        Invalid::unless(!prompt.trim().is_empty(), format_args!("{name:?} needs a prompt"))?;
        let Form::Choice { options } = form else { return Ok(()) };
        let distinct: HashSet<_> = options.iter().map(|option| option.trim()).collect();
        Invalid::unless(
            options.len() >= 2 && distinct.len() == options.len() && !distinct.contains(""),
            format_args!("{name:?} needs two or more options, all different and none empty"),
        )
    }
}

/// A list of questions that can be answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Question>")]
pub struct Questions(Vec<Question>);

impl TryFrom<Vec<Question>> for Questions {
    type Error = Invalid;

    fn try_from(questions: Vec<Question>) -> Result<Self, Invalid> {
        Invalid::unless(
            (1..=MOST_QUESTIONS).contains(&questions.len()),
            format_args!("ask between 1 and {MOST_QUESTIONS} questions"),
        )?;
        let mut names = HashSet::new();
        for question @ Question { name, .. } in &questions {
            question.validate()?;
            Invalid::unless(names.insert(name), format_args!("two questions are named {name:?}"))?;
        }
        Ok(Self(questions))
    }
}

impl Deref for Questions {
    type Target = [Question];

    fn deref(&self) -> &[Question] {
        &self.0
    }
}

impl Questions {
    /// Every question has an answer of its type, and nothing else is answered.
    pub(crate) fn check(&self, answers: &Answers) -> Result<(), Invalid> {
        if let Some(name) = answers.keys().find(|name| self.iter().all(|it| it.name != **name)) {
            return Err(Invalid(format!("no question is named {name:?}")));
        }
        self.iter().try_for_each(|question| match answers.get(&question.name) {
            Some(answer) => question.check(answer),
            None => Err(Invalid(format!("{:?} has no answer", question.name))),
        })
    }
}

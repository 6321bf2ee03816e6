//! A request's form: the fields that it offers, and the choice that they come back as.

use std::collections::HashMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use vetogate_authority::decisions::RecordTerms;
use vetogate_requests::{Choice, Reach, Reply};
use vetogate_sign::{Answers, Content, Form, Questions, RequestBody};
use vetogate_sys::Digest;

use super::text::{Text, is_plain, text};
use crate::Failure;

const HOUR: Duration = Duration::from_secs(3600);

/// Each way to widen an approval: its value in the form, its label and its meaning.
const REACHES: [(&str, &str, Reach); 4] = [
    ("once", "This call, once", Reach::Once),
    ("session", "Same rule and target, for this agent session", Reach::Session),
    ("hour", "Same rule and target, for 1 hour", Reach::For(HOUR)),
    ("day", "Same rule and target, for 8 hours", Reach::For(HOUR.saturating_mul(8))),
];

pub fn reaches(shown: &RequestBody) -> Vec<(&'static str, &'static str)> {
    let can_widen = matches!(shown.content, Content::Call { .. }) && !shown.scopes.is_empty();
    let offered = |reach: &Reach| shown.session.is_some() || !matches!(reach, Reach::Session);
    let offered = REACHES.iter().filter(|(.., reach)| can_widen && offered(reach));
    offered.map(|(value, label, _)| (*value, *label)).collect()
}

/// One argument of a call, as it is edited.
pub struct Argument {
    pub name: Text,
    pub is_json: bool,
    pub value: String,
}

pub fn arguments(shown: &RequestBody) -> Vec<Argument> {
    let Content::Call { input: Value::Object(fields), .. } = &shown.content else {
        return Vec::new();
    };
    let argument = |(name, value)| Argument {
        name: text(name),
        is_json: as_typed(value).is_none(),
        value: as_typed(value).map_or_else(|| visible_json(value), str::to_owned),
    };
    fields.iter().map(argument).collect()
}

/// The string, if a text area would neither hide nor rewrite any of it.
fn as_typed(value: &Value) -> Option<&str> {
    value.as_str().filter(|it| it.chars().all(is_plain))
}

fn visible_json(value: &Value) -> String {
    let mut json = String::new();
    for character in format!("{value:#}").chars() {
        if is_plain(character) {
            json.push(character);
        } else {
            json.extend(
                character.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")),
            );
        }
    }
    json
}

/// A submitted form. Its fields are named by index, since the agent chooses the names of arguments,
/// questions and options.
#[derive(Deserialize)]
pub struct Filled {
    pub number: u64,
    /// The digest of what the page shows.
    pub shown: Digest,
    verb: String,
    fields: HashMap<String, String>,
}

impl Filled {
    pub fn choice(&self, shown: &RequestBody) -> Result<Choice, Failure> {
        let reply = match (self.verb.as_str(), &shown.content) {
            ("approve", Content::Questions { questions, .. }) => {
                Reply::Answer(self.answers(questions)?)
            }
            ("approve", _) => {
                Reply::Approve { reach: self.reach()?, arguments: self.changed(shown)? }
            }
            ("reject", _) => Reply::SendBack,
            ("kill", _) => Reply::Kill,
            ("revoke", _) => Reply::Revoke,
            (id, _) => Reply::Join(serde_json::from_value(id.into()).map_err(Failure::invalid)?),
        };
        let feedback = self.fields.get("feedback").filter(|it| !it.trim().is_empty()).cloned();
        Ok(Choice { number: self.number, reply, feedback })
    }

    fn reach(&self) -> Result<Reach, Failure> {
        let chosen = self.fields.get("reach").map_or("once", String::as_str);
        let found = REACHES.into_iter().find(|(value, ..)| *value == chosen);
        found.map(|(.., reach)| reach).ok_or_else(|| Failure::invalid("there is no such scope"))
    }

    /// The whole input, if any argument differs.
    fn changed(&self, shown: &RequestBody) -> Result<Option<Value>, Failure> {
        let Content::Call { input: Value::Object(asked), .. } = &shown.content else {
            return Ok(self.overturned(shown));
        };
        let mut input = asked.clone();
        for (place, (name, value)) in input.iter_mut().enumerate() {
            let Some(typed) = self.fields.get(&format!("argument-{place}")) else { continue };
            *value = match as_typed(value) {
                Some(_) => typed.as_str().into(),
                None => serde_json::from_str(typed).map_err(|error| {
                    Failure::invalid(format!("the argument {name:?} is not valid JSON: {error}"))
                })?,
            };
        }
        Ok((input != *asked).then_some(Value::Object(input)))
    }

    /// The signer's own answers to a plan's questions, if they typed any.
    fn overturned(&self, shown: &RequestBody) -> Option<Value> {
        let typed =
            RecordTerms::of(shown).answers().enumerate().filter_map(|(place, (number, _))| {
                let answer = self.fields.get(&format!("overturn-{place}"))?.trim();
                (!answer.is_empty()).then(|| (number.to_owned(), answer.into()))
            });
        let typed: serde_json::Map<_, _> = typed.collect();
        (!typed.is_empty()).then_some(typed.into())
    }

    fn answers(&self, questions: &Questions) -> Result<Answers, Failure> {
        let mut answers = Answers::new();
        for (place, question) in questions.iter().enumerate() {
            let typed = self.fields.get(&format!("answer-{place}"));
            let typed = match &question.form {
                Form::Choice { options } => {
                    typed.and_then(|it| options.get(it.parse::<usize>().ok()?))
                }
                _ => typed,
            };
            let missing = || Failure::invalid(format!("{:?} has no answer", question.prompt));
            answers.insert(question.name.clone(), question.read(typed.ok_or_else(missing)?)?);
        }
        Ok(answers)
    }
}

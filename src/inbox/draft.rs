//! What a person has typed towards a decision.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;
use vetogate_authority::decisions::RecordTerms;
use vetogate_requests::layout::{Block, answer_type};
use vetogate_requests::{Reach, Reply};
use vetogate_sign::{Answers, Content, Question};
use vetogate_text::duration;

use super::editor::Editor;
use crate::records::overturn;

/// The field that a shell tool's command is in. Any other input is edited as JSON.
const COMMAND: &str = "command";

#[derive(Default)]
pub struct Draft {
    pub feedback: Option<String>,
    pub arguments: Option<Value>,
    pub answers: Answers,
    /// The signer's own answers to a plan's questions, by number.
    pub overturned: BTreeMap<String, String>,
}

/// A field that has the keyboard.
pub struct Prompt {
    pub purpose: Purpose,
    pub editor: Editor,
}

#[derive(Clone)]
pub enum Purpose {
    Feedback,
    /// A new command for this input, or where it has none a whole new input.
    Arguments(Value),
    Time,
    /// The number of one of a plan's answers, and what takes its place.
    Overturn,
    /// The reason that an approval needs, which then follows at once.
    Reason,
    Answer(Question),
}

impl Prompt {
    pub fn new(purpose: Purpose, text: &str) -> Self {
        Self { purpose, editor: Editor::holding(text) }
    }

    pub fn arguments(input: &Value) -> Self {
        let text = command(input).map_or_else(|| input.to_string(), str::to_owned);
        Self::new(Purpose::Arguments(input.clone()), &text)
    }

    pub fn title(&self) -> String {
        match &self.purpose {
            Purpose::Feedback => "Feedback for the agent".to_owned(),
            Purpose::Arguments(input) if command(input).is_some() => {
                "Run this in its place".to_owned()
            }
            Purpose::Arguments(_) => "Run it with this input, as JSON".to_owned(),
            Purpose::Time => "Approve the same rule and target, in any session, for".to_owned(),
            Purpose::Overturn => "The answer's number, then your own answer".to_owned(),
            Purpose::Reason => "Why you sign this, for the record".to_owned(),
            Purpose::Answer(question) => {
                format!("{} ({})", question.prompt, answer_type(&question.form))
            }
        }
    }
}

fn command(input: &Value) -> Option<&str> {
    input.get(COMMAND)?.as_str()
}

impl Draft {
    /// Takes in a finished field. Returns the reply, if that completes one.
    pub fn take(&mut self, prompt: &Prompt, content: &Content) -> Result<Option<Reply>, String> {
        let text = prompt.editor.text();
        match &prompt.purpose {
            Purpose::Feedback => self.feedback = Some(text).filter(|text| !text.trim().is_empty()),
            Purpose::Arguments(input) => {
                let mut changed = input.clone();
                match changed.get_mut(COMMAND).filter(|old| old.is_string()) {
                    Some(command) => *command = text.into(),
                    None => {
                        changed =
                            Value::Object(serde_json::from_str(&text).map_err(|it| it.to_string())?)
                    }
                }
                let is_same = matches!(content, Content::Call { input, .. } if *input == changed);
                self.arguments = (!is_same).then_some(changed);
            }
            Purpose::Time => return Ok(Some(self.approval(Reach::For(duration(&text)?)))),
            Purpose::Overturn => {
                let (number, answer) = overturn(&text)?;
                if RecordTerms::of_content(content).answers().all(|(own, _)| own != number) {
                    return Err(format!("The plan has no answer {number}."));
                }
                self.overturned.insert(number, answer);
            }
            Purpose::Reason if text.trim().is_empty() => return Err("Give a reason.".to_owned()),
            Purpose::Reason => {
                self.feedback = Some(text);
                return Ok(Some(self.approval(Reach::Once)));
            }
            Purpose::Answer(question) => {
                let answer = question.read(&text).map_err(|why| why.to_string())?;
                self.answers.insert(question.name.clone(), answer);
                if self.next_question(content).is_none() {
                    return Ok(Some(Reply::Answer(std::mem::take(&mut self.answers))));
                }
            }
        }
        Ok(None)
    }

    pub fn approval(&self, reach: Reach) -> Reply {
        let overturned = (!self.overturned.is_empty()).then(|| serde_json::json!(self.overturned));
        Reply::Approve { reach, arguments: self.arguments.clone().or(overturned) }
    }

    pub fn next_question(&self, content: &Content) -> Option<Prompt> {
        let Content::Questions { questions, .. } = content else { return None };
        let open = questions.iter().find(|question| !self.answers.contains_key(&question.name))?;
        Some(Prompt::new(Purpose::Answer(open.clone()), ""))
    }

    /// It is signed too, so it is shown with the request.
    pub fn blocks(&self) -> Vec<Block> {
        let changed =
            self.arguments.iter().flat_map(|it| Block::arguments("Runs in its place", it));
        let overturned = self.overturned.iter();
        let overturned = overturned
            .map(|(number, answer)| Block::text(&format!("You overturn answer {number}"), answer));
        let feedback = self.feedback.iter().map(|it| Block::text("Your feedback", it));
        changed.chain(overturned).chain(feedback).collect()
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    duration::parse(text.trim()).ok_or_else(|| "write a time such as 30m or 2h".to_owned())
}

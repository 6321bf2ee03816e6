//! The parts of a layout.

use serde_json::Value;
use vetogate_sign::{Form, Question};
use vetogate_text::diff::{self, LineChange};

/// A longer argument gets a block of its own.
const SHORT: usize = 80;
/// These get one however short they are, since they are what the call does.
const MAIN_ARGUMENTS: [&str; 3] = ["command", "cmd", "content"];
/// What Claude Code and Gemini CLI call the two sides of an edit.
const OLD: &str = "old_string";
const NEW: &str = "new_string";

#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    /// Text, line by line. In a diff, each line says what it changes.
    Text {
        title: String,
        lines: Vec<BlockLine>,
    },
    /// A tool's arguments that take one short line each.
    Fields {
        title: String,
        fields: Vec<ShortArgument>,
    },
    /// The changes to a policy that go in one direction.
    List {
        effect: PolicyDirection,
        items: Vec<String>,
    },
    Question(Question),
    /// Our own words, never the asker's.
    Warning(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct BlockLine {
    pub change: Option<LineChange>,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShortArgument {
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PolicyDirection {
    Loosens,
    Tightens,
}

impl Block {
    pub fn text(title: &str, text: &str) -> Self {
        let lines =
            diff::lines(text).map(|(change, text)| BlockLine { change, text: text.to_owned() });
        Self::Text { title: title.to_owned(), lines: lines.collect() }
    }

    /// A tool's input, in its own order: strings as text, and other values as JSON. Each title
    /// starts with the tool, so that no argument can pass for a fact that Vetogate found.
    pub fn arguments(tool: &str, input: &Value) -> Vec<Self> {
        let Some(arguments) = input.as_object().filter(|all| !all.is_empty()) else {
            return vec![Self::text(tool, &format!("{input:#}"))];
        };
        let side = |name| arguments.get(name).and_then(Value::as_str);
        let (edit, mut blocks) = (side(OLD).zip(side(NEW)), Vec::new());
        for (name, value) in arguments {
            let value = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
            let is_long = value.contains('\n') || value.len() > SHORT;
            match (name.as_str(), edit, blocks.last_mut()) {
                (OLD, Some((old, new)), _) => {
                    blocks.push(Self::edit(format!("{tool}: {OLD} → {NEW}"), old, new));
                }
                (NEW, Some(_), _) => {}
                (name, ..) if is_long || MAIN_ARGUMENTS.contains(&name) => {
                    blocks.push(Self::text(&format!("{tool}: {name}"), &value));
                }
                (name, _, last) => {
                    let field = ShortArgument { name: name.to_owned(), value };
                    match last {
                        Some(Self::Fields { fields, .. }) => fields.push(field),
                        _ => blocks.push(Self::Fields { title: tool.into(), fields: vec![field] }),
                    }
                }
            }
        }
        blocks
    }

    pub fn policy_changes(loosens: &[String], tightens: &[String]) -> Vec<Self> {
        let lists = [(PolicyDirection::Loosens, loosens), (PolicyDirection::Tightens, tightens)]
            .into_iter();
        let lists = lists.filter(|(_, items)| !items.is_empty());
        lists.map(|(effect, items)| Self::List { effect, items: items.to_vec() }).collect()
    }

    /// Unchanged lines are signed too, so none is left out.
    fn edit(title: String, old: &str, new: &str) -> Self {
        let line = |(change, text)| {
            let sign = match change {
                Some(LineChange::Adds) => '+',
                Some(LineChange::Removes) => '-',
                None => ' ',
            };
            BlockLine { change, text: format!("{sign} {text}") }
        };
        Self::Text { title, lines: diff::every_line(old, new).into_iter().map(line).collect() }
    }
}

/// What a question takes for an answer, in words.
pub fn answer_type(form: &Form) -> String {
    match form {
        Form::Confirm => "yes or no".to_owned(),
        Form::Text => "text".to_owned(),
        Form::Choice { options } => format!("one of {options:?}"),
    }
}

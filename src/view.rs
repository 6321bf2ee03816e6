//! A request as text: all that a signature covers, escaped, with nothing left out.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use vetogate_authority::DecisionStatus;
use vetogate_queue::Request;
use vetogate_sign::{Content, Form, Question, Quorum, RequestBody, RequestState, Section};
use vetogate_sys::Clock;
use vetogate_text::diff::{self, LineChange};
use vetogate_text::{duration, escape};

use crate::terminal::{BAD, BOLD, DIM, GOOD, WARN, paint};

/// Stands before each line that the asker wrote, so that none can pass for one of ours.
const GUTTER: &str = "│ ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Consequence,
    Heading,
    /// The asker's own text.
    Quoted,
    /// A line that the asker's diff adds or removes.
    Changed(LineChange),
    Loosens,
    Tightens,
    Detail,
}

/// One line of escaped text. The `label` is ours.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub tone: Tone,
    pub label: String,
    pub text: String,
}

impl Line {
    pub fn new(tone: Tone, label: &str, text: &str) -> Self {
        Self { tone, label: label.to_owned(), text: escape(text) }
    }

    pub fn detail(label: &str, text: &str) -> Self {
        Self::new(Tone::Detail, &format!("{label:10}"), text)
    }

    pub fn painted(&self) -> String {
        let Self { tone, label, text } = self;
        match tone {
            Tone::Consequence => paint(WARN, format_args!("{label}{text}")),
            Tone::Heading => paint(BOLD, format_args!("{label}{text}")),
            Tone::Loosens => paint(WARN, label) + text,
            Tone::Tightens => paint(GOOD, label) + text,
            Tone::Changed(LineChange::Adds) => paint(DIM, label) + &paint(GOOD, text),
            Tone::Changed(LineChange::Removes) => paint(DIM, label) + &paint(BAD, text),
            Tone::Quoted | Tone::Detail => paint(DIM, label) + text,
        }
    }
}

/// A request as JSON, with what has become of it.
#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub request: Request,
    pub status: DecisionStatus,
}

/// Whether the status says more than the request's state does.
pub fn adds_to_state(request: &Request, status: DecisionStatus) -> bool {
    status.to_string() != request.state.to_string()
}

pub fn print(request: &Request) -> Result<()> {
    outln!("{}", paint(BOLD, format_args!("Request {}", request.number)))?;
    Ok(lines(request).iter().try_for_each(|line| outln!("{}", line.painted()))?)
}

pub fn lines(request: &Request) -> Vec<Line> {
    let mut lines = signed_lines(&request.shown);
    lines.push(Line::detail("State", &state(request)));
    lines
}

/// The consequence first, then the exact content, then the rule and the agent.
pub fn signed_lines(shown: &RequestBody) -> Vec<Line> {
    let gap = || Line::new(Tone::Heading, "", "");
    let mut lines = vec![Line::new(Tone::Consequence, "This ", &shown.consequence), gap()];
    content(&shown.content, &mut lines);
    lines.push(gap());
    lines.extend(origin(shown));
    lines
}

pub fn section(title: &str, text: &str, lines: &mut Vec<Line>) {
    lines.push(Line::new(Tone::Heading, "", title));
    lines.extend(quoted(text));
}

fn quoted(text: &str) -> impl Iterator<Item = Line> {
    diff::lines(text)
        .map(|(change, line)| Line::new(change.map_or(Tone::Quoted, Tone::Changed), GUTTER, line))
}

fn content(content: &Content, lines: &mut Vec<Line>) {
    let sections = |all: &[Section], lines: &mut Vec<Line>| {
        all.iter().for_each(|it| section(&it.title, &it.text, lines));
    };
    match content {
        Content::Call { tool, input, facts, .. } => {
            arguments(tool, input, lines);
            sections(facts, lines);
        }
        Content::Questions { questions, .. } => {
            for question in questions.iter() {
                section(
                    &format!("{} ({})", question.name, form(question)),
                    &question.prompt,
                    lines,
                );
            }
        }
        Content::Policy { text, loosens, tightens, .. } => {
            lines.extend(changes(loosens, tightens));
            section("The new version", text, lines);
        }
        Content::Resume { pause } => lines.push(Line::detail("Pause", &pause.to_string())),
        Content::Document { sections: all, .. } => sections(all, lines),
    }
}

/// A tool's input, one section a field, with text as text and the rest as JSON.
pub fn arguments(tool: &str, input: &Value, lines: &mut Vec<Line>) {
    let Some(fields) = input.as_object().filter(|fields| !fields.is_empty()) else {
        return section(tool, &format!("{input:#}"), lines);
    };
    for (name, value) in fields {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        section(&format!("{tool}: {name}"), &text, lines);
    }
}

pub fn changes(loosens: &[String], tightens: &[String]) -> Vec<Line> {
    let loosens = loosens.iter().map(|text| Line::new(Tone::Loosens, "loosens  ", text));
    loosens
        .chain(tightens.iter().map(|text| Line::new(Tone::Tightens, "tightens ", text)))
        .collect()
}

pub fn form(question: &Question) -> String {
    match &question.form {
        Form::Confirm => "yes or no".to_owned(),
        Form::Text => "text".to_owned(),
        Form::Choice { options } => format!("one of {options:?}"),
    }
}

fn origin(shown: &RequestBody) -> Vec<Line> {
    let rule = |it: &vetogate_sign::Scope| match it.target.as_str() {
        "" => Line::detail("Rule", &it.rule),
        target => Line::detail("Rule", &format!("{} on {target}", it.rule)),
    };
    let mut lines: Vec<_> = shown.scopes.iter().map(rule).collect();
    if let Content::Call { directory, .. } = &shown.content {
        lines.push(Line::detail("Folder", directory));
    }
    let person = shown.person.as_ref().filter(|name| **name != shown.actor);
    let person = person.map(|name| format!(", working for {name}"));
    lines.push(Line::detail("Asked by", &format!("{}{}", shown.actor, person.unwrap_or_default())));
    lines.extend(shown.session.iter().map(|session| Line::detail("Session", session)));
    lines.push(Line::detail("Project", &shown.project));
    if shown.quorum != Quorum::ONE {
        lines.push(Line::detail("Takes", &shown.quorum.to_string()));
    }
    lines
}

fn state(request: &Request) -> String {
    let waiting = || format!("waiting for {}", age(request.filed));
    match request.state {
        RequestState::Waiting if request.awaited => waiting() + "; the asker is holding on for it",
        RequestState::Waiting => waiting(),
        decided => decided.to_string(),
    }
}

/// How long ago, in its largest unit: "3m".
pub fn age(time: Timestamp) -> String {
    duration::compact(duration::between(time, Clock::real().now()))
}

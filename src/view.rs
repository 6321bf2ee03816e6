//! A request's layout as lines for a terminal. All text is escaped here.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::DecisionStatus;
use vetogate_queue::Request;
use vetogate_requests::layout::{
    Block, PolicyDirection, RequestLayout, ShortArgument, answer_type,
};
use vetogate_sign::{Question, RequestBody, RequestState};
use vetogate_sys::Clock;
use vetogate_text::diff::LineChange;
use vetogate_text::{duration, escape};

use crate::terminal::{BAD, BOLD, DIM, GOOD, WARN, paint};

/// Starts each line that the asker wrote, so that it cannot imitate Vetogate's own output.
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
    Warning,
    Detail,
}

/// One line of escaped text. The `label` is ours.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TerminalLine {
    pub tone: Tone,
    pub label: String,
    pub text: String,
}

impl TerminalLine {
    fn new(tone: Tone, label: &str, text: &str) -> Self {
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
            Tone::Warning => paint(BAD, format_args!("{label}{text}")),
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
pub struct RequestWithStatus {
    #[serde(flatten)]
    pub request: Request,
    pub status: DecisionStatus,
}

pub fn print(request: &Request) -> Result<()> {
    outln!("{}", paint(BOLD, format_args!("Request {}", request.number)))?;
    let mut lines = signed_lines(&request.shown);
    lines.push(TerminalLine::detail("State", &state(request)));
    Ok(lines.iter().try_for_each(|line| outln!("{}", line.painted()))?)
}

/// All that a signature on the request covers.
pub fn signed_lines(shown: &RequestBody) -> Vec<TerminalLine> {
    let RequestLayout { consequence, blocks, details } = RequestLayout::of(shown);
    let gap = || TerminalLine::new(Tone::Heading, "", "");
    let mut all = vec![TerminalLine::new(Tone::Consequence, "This ", &consequence), gap()];
    all.extend(blocks.iter().flat_map(lines));
    all.extend((!blocks.is_empty()).then(gap));
    all.extend(details.iter().map(|detail| TerminalLine::detail(detail.label, &detail.value)));
    all
}

pub fn lines(block: &Block) -> Vec<TerminalLine> {
    let heading = |title: &str| TerminalLine::new(Tone::Heading, "", title);
    let quoted = |change: Option<LineChange>, text: &str| {
        TerminalLine::new(change.map_or(Tone::Quoted, Tone::Changed), GUTTER, text)
    };
    match block {
        Block::Text { title, lines } => {
            let lines = lines.iter().map(|line| quoted(line.change, &line.text));
            std::iter::once(heading(title)).chain(lines).collect()
        }
        Block::Fields { title, fields } => {
            let field = |ShortArgument { name, value }: &ShortArgument| {
                [heading(&format!("{title}: {name}")), quoted(None, value)]
            };
            fields.iter().flat_map(field).collect()
        }
        Block::List { effect, items } => {
            let (tone, label) = match effect {
                PolicyDirection::Loosens => (Tone::Loosens, "loosens  "),
                PolicyDirection::Tightens => (Tone::Tightens, "tightens "),
            };
            items.iter().map(|item| TerminalLine::new(tone, label, item)).collect()
        }
        Block::Question(Question { name, prompt, form }) => {
            lines(&Block::text(&format!("{name} ({})", answer_type(form)), prompt))
        }
        Block::Warning(text) => vec![TerminalLine::new(Tone::Warning, "Warning: ", text)],
    }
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

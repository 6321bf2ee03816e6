//! A proposal as a Markdown page.

use serde_json::json;
use vetogate_text::markdown::{Malformed, Markdown, Part};

use super::{Edit, EditAction, Proposal};

/// What people write under a heading that does not apply.
const NOTHING: [&str; 7] = ["", "nothing", "none", "na", "empty", "new", "removed"];

#[derive(Debug, thiserror::Error)]
pub enum Incomplete {
    #[error("the front matter has no `{0}`, which stands between two `---` lines at the top")]
    Field(&'static str),
    #[error("there is no heading \"{0}\"")]
    Section(&'static str),
    #[error(transparent)]
    Malformed(#[from] Malformed),
}

fn at(line: usize, why: impl ToString) -> Incomplete {
    Malformed { line, why: why.to_string() }.into()
}

impl Proposal {
    pub fn read(page: &Markdown) -> Result<Self, Incomplete> {
        let field = |key| {
            let field = page.field(key).ok_or(Incomplete::Field(key))?;
            let value = page.value(key).map(|value| (value, field.line));
            value.ok_or_else(|| at(field.line, format_args!("`{key}` takes one value")))
        };
        let target = field("target")?.0.to_owned();
        let action =
            field("action").and_then(|(it, line)| it.parse().map_err(|why| at(line, why)))?;
        let submitted_by = field("submitted-by")?.0.to_owned();
        let (date, line) = field("date")?;
        let date = date.parse().map_err(|_| at(line, "the date is written as YYYY-MM-DD"))?;

        let parts = page.split(&["Was", "Becomes", "Why"])?;
        let part = |title| parts.iter().find(|part| part.is(title));
        let filled = |title| match part(title).ok_or(Incomplete::Section(title))? {
            part if part.unfenced().trim().is_empty() => {
                Err(at(part.line, format_args!("{title} is empty")))
            }
            part => Ok(part),
        };
        let optional = |title| part(title).filter(|part| !says_nothing(part));
        let (was, becomes) = match (action, optional("Becomes")) {
            (EditAction::Add, _) => (optional("Was"), Some(filled("Becomes")?)),
            (EditAction::Change, _) => (Some(filled("Was")?), Some(filled("Becomes")?)),
            (EditAction::Remove, None) => (Some(filled("Was")?), None),
            (EditAction::Remove, Some(part)) => {
                return Err(at(part.line, "`remove` takes no Becomes text: use `change`"));
            }
        };
        let text = |part: Option<&Part>| {
            part.map_or("", Part::unfenced).trim_start_matches('\n').trim_end().to_owned()
        };
        let edit = Edit { action, was: text(was), becomes: text(becomes) };
        if let Some(part) = becomes.filter(|_| edit.was == edit.becomes) {
            return Err(at(part.line, "Becomes is the same as Was"));
        }
        let why = filled("Why")?;
        if !names_a_source(&why.prose()) {
            return Err(at(why.line, "Why names no source: add a line `Source: ...`, or a link"));
        }
        Ok(Self { target, edit, why: tidied(&why.prose()), submitted_by, date })
    }

    /// The page that [`Proposal::read`] reads.
    pub fn page(&self) -> String {
        let Self { target, edit: Edit { action, was, becomes }, why, submitted_by, date } = self;
        let [target, submitted_by] = [target, submitted_by].map(|value| quoted(value));
        let [was, becomes] = [was, becomes].map(|text| fenced(text));
        format!(
            "---\ntarget: {target}\naction: {action}\nsubmitted-by: {submitted_by}\ndate: {date}\n---\n\n\
             ## Was\n\n{was}## Becomes\n\n{becomes}## Why\n\n{why}\n"
        )
    }
}

/// Without the spaces and blank lines that editors leave.
fn tidied(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().map(str::trim_end).collect();
    lines.dedup_by(|one, other| one.is_empty() && other.is_empty());
    lines.join("\n")
}

fn says_nothing(part: &Part) -> bool {
    let letters: String = part.prose().chars().filter(|it| it.is_alphanumeric()).collect();
    let is_literal = part.unfenced() != part.text && !part.unfenced().trim().is_empty();
    !is_literal && NOTHING.contains(&letters.to_lowercase().as_str())
}

/// A link, or something after "Source:" or under a heading of that name.
fn names_a_source(why: &str) -> bool {
    let why = why.to_lowercase();
    let is_label = |(start, word): (usize, &str)| {
        let (head, rest) = (why.split_at(start).0, why.split_at(start + word.len()).1);
        let rest = rest.strip_prefix('s').unwrap_or(rest).trim_start_matches(['*', '_', ' ']);
        let is_heading = head.ends_with("# ") && rest.starts_with('\n');
        (rest.starts_with(':') || is_heading) && rest.contains(char::is_alphanumeric)
    };
    why.contains("://") || why.contains("](") || why.match_indices("source").any(is_label)
}

fn quoted(value: &str) -> String {
    let is_plain = value.chars().all(|it| it.is_alphanumeric() || " ./_-".contains(it));
    if is_plain { value.to_owned() } else { json!(value).to_string() }
}

/// In a fence that nothing in the text can close.
fn fenced(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    if text.is_empty() { String::new() } else { format!("{fence}\n{text}\n{fence}\n\n") }
}

//! The content of a request, laid out in full.

use std::time::Duration;

use serde_json::{Map, Value};
use similar::{ChangeTag, TextDiff};
use vetogate_sign::{Content, Section};
use vetogate_text::diff::{self, LineChange};

use super::text::{Text, text};

/// After this a diff is still right, only longer than it need be.
const DIFF_PATIENCE: Duration = Duration::from_millis(100);
const SHORT: usize = 80;

#[derive(Default)]
pub struct Layout {
    pub blocks: Vec<Block>,
    /// A call's short arguments, by name.
    pub arguments: Vec<(Text, Text)>,
    pub particulars: Vec<(&'static str, Text)>,
}

pub struct Block {
    pub title: Text,
    pub lines: Vec<Line>,
}

pub struct Line {
    /// In the style sheet.
    pub class: &'static str,
    /// A commit id at its start, which is set smaller so that the subject stands out.
    pub commit: Option<Text>,
    pub rest: Text,
}

fn line(class: &'static str, whole: &str) -> Line {
    let is_commit = |word: &str| word.len() == 40 && word.bytes().all(|it| it.is_ascii_hexdigit());
    match whole.split_once(' ').filter(|(first, _)| is_commit(first)) {
        Some((commit, rest)) => Line { class, commit: Some(text(commit)), rest: text(rest) },
        None => Line { class, commit: None, rest: text(whole) },
    }
}

impl Layout {
    pub fn of(content: &Content) -> Self {
        let mut layout = Self::default();
        match content {
            Content::Call { tool, input, directory, facts } => {
                layout.add_input(input);
                layout.add_sections(facts);
                layout.particulars = vec![("Tool", text(tool)), ("Folder", text(directory))];
            }
            Content::Policy { text: whole, previous, loosens, tightens } => {
                for (title, class, items) in
                    [("Loosens", "removed", loosens), ("Tightens", "added", tightens)]
                {
                    let lines: Vec<_> = items.iter().map(|item| line(class, item)).collect();
                    if !lines.is_empty() {
                        layout.blocks.push(Block { title: text(title), lines });
                    }
                }
                layout.blocks.push(Block::of("The whole new policy", whole));
                layout.particulars.extend(previous.map(|digest| ("Replaces", text(digest))));
            }
            Content::Document { sections, .. } => layout.add_sections(sections),
            Content::Resume { pause } => layout.particulars.push(("Pause", text(pause))),
            // The form holds them.
            Content::Questions { .. } => {}
        }
        layout
    }

    pub fn of_input(input: &Value) -> Self {
        let mut layout = Self::default();
        layout.add_input(input);
        layout
    }

    fn add_sections(&mut self, sections: &[Section]) {
        self.blocks.extend(sections.iter().map(|it| Block::of(&it.title, &it.text)));
    }

    fn add_input(&mut self, input: &Value) {
        let Value::Object(fields) = input else {
            return self.blocks.push(Block::of("input", &written(input)));
        };
        let edit = edit_in(fields);
        self.blocks.extend(edit.map(|(old, new)| Block::diff("old_string → new_string", old, new)));
        for (name, value) in fields {
            if edit.is_some() && matches!(name.as_str(), "old_string" | "new_string") {
                continue;
            }
            let value = written(value);
            let is_main = matches!(name.as_str(), "command" | "cmd" | "content");
            if is_main || value.contains('\n') || value.len() > SHORT {
                self.blocks.push(Block::of(name, &value));
            } else {
                self.arguments.push((text(name), text(value)));
            }
        }
    }
}

/// Claude Code and Gemini CLI name an edit's two sides alike.
fn edit_in(fields: &Map<String, Value>) -> Option<(&str, &str)> {
    fields.get("old_string")?.as_str().zip(fields.get("new_string")?.as_str())
}

fn written(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
}

impl Block {
    fn of(title: &str, body: &str) -> Self {
        let class = |change| match change {
            Some(LineChange::Adds) => "added",
            Some(LineChange::Removes) => "removed",
            None => "",
        };
        let lines = diff::lines(body).map(|(change, it)| line(class(change), it)).collect();
        Self { title: text(title), lines }
    }

    /// Unchanged lines are signed too, so none is left out.
    fn diff(title: &str, old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|side| side.split('\n').collect::<Vec<_>>());
        let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_slices(&old, &new);
        let lines = diff.iter_all_changes().map(|change| {
            let class = match change.tag() {
                ChangeTag::Delete => "removed",
                ChangeTag::Insert => "added",
                ChangeTag::Equal => "",
            };
            line(class, &format!("{} {}", change.tag(), change.value()))
        });
        Self { title: text(title), lines: lines.collect() }
    }
}

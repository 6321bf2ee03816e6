//! The blocks of a request's layout, as HTML.

use askama::Template;
use vetogate_requests::layout::{Block, BlockLine, PolicyDirection, answer_type};
use vetogate_sign::Form;
use vetogate_text::diff::LineChange;

use super::text::text;

#[derive(Template)]
#[template(path = "blocks.html")]
pub struct Blocks {
    pub blocks: Vec<Block>,
    /// The request whose form takes the answers. Without one, questions are only shown.
    pub form_of: Option<u64>,
}

impl From<Vec<Block>> for Blocks {
    fn from(blocks: Vec<Block>) -> Self {
        Self { blocks, form_of: None }
    }
}

impl Blocks {
    /// How many questions come before the block at `index`.
    fn place(&self, index: &usize) -> usize {
        self.blocks.iter().take(*index).filter(|it| matches!(it, Block::Question(_))).count()
    }
}

/// A class in the style sheet.
fn class(line: &BlockLine) -> &'static str {
    match line.change {
        Some(LineChange::Adds) => "added",
        Some(LineChange::Removes) => "removed",
        None => "",
    }
}

/// A title, and a class in the style sheet.
fn heading(effect: &PolicyDirection) -> (&'static str, &'static str) {
    match effect {
        PolicyDirection::Loosens => ("Loosens", "removed"),
        PolicyDirection::Tightens => ("Tightens", "added"),
    }
}

/// A commit id at the start of a line, and the rest. The id is set smaller.
fn split_commit(line: &BlockLine) -> Option<(&str, &str)> {
    let is_commit = |word: &str| word.len() == 40 && word.bytes().all(|it| it.is_ascii_hexdigit());
    line.text.split_once(' ').filter(|(first, _)| is_commit(first))
}

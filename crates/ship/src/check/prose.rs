//! Words taken from a page, and where each was.

use crate::source_map::SourceMap;

#[derive(Default)]
pub(super) struct Prose {
    pub text: String,
    map: SourceMap,
}

impl Prose {
    pub fn add(&mut self, at: usize, piece: &str) {
        let is_indentation = self.text.ends_with('\n') && piece.trim_ascii_start().is_empty();
        if !is_indentation {
            self.map.push(&mut self.text, piece, at);
        }
    }

    /// Adds words that stand by themselves, such as a title.
    pub fn add_line(&mut self, at: usize, piece: &str) {
        self.end_line();
        self.add(at, piece);
        self.end_line();
    }

    pub fn end_line(&mut self) {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Where an offset in the text is in the page.
    pub fn source(&self, offset: usize) -> usize {
        self.map.source(offset)
    }
}

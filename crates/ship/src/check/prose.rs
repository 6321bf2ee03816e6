//! Words taken from a page, and where each was.

#[derive(Default)]
pub(in crate::check) struct Prose {
    pub text: String,
    /// Where each piece starts here, and in the page.
    starts: Vec<(usize, usize)>,
}

impl Prose {
    pub fn add(&mut self, at: usize, piece: &str) {
        let is_indentation = self.text.ends_with('\n') && piece.trim_ascii_start().is_empty();
        if !is_indentation {
            self.starts.push((self.text.len(), at));
            self.text.push_str(piece);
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

    /// Where an offset in the text is in the page, but for the length of entities.
    pub fn source(&self, offset: usize) -> usize {
        let piece = self.starts.partition_point(|&(start, _)| start <= offset).saturating_sub(1);
        self.starts.get(piece).map_or(0, |&(start, at)| at + offset.saturating_sub(start))
    }
}

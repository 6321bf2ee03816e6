//! From an offset in text that was taken out of markup back to the offset in the markup.

/// Where each piece starts in the text, and in the source.
#[derive(Default)]
pub(crate) struct SourceMap(Vec<(usize, usize)>);

impl SourceMap {
    /// Appends to `text` a piece that starts at `at` in the source.
    pub fn push(&mut self, text: &mut String, piece: &str, at: usize) {
        self.0.push((text.len(), at));
        text.push_str(piece);
    }

    /// After an entity in the same piece, this is early by what decoding it saved.
    pub fn source(&self, offset: usize) -> usize {
        let piece = self.0.partition_point(|&(start, _)| start <= offset).saturating_sub(1);
        self.0.get(piece).map_or(0, |&(start, at)| at + offset.saturating_sub(start))
    }
}

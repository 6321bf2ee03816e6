//! Finds any number of phrases in one pass over a text.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::fold::Folded;

/// Phrases that match as whole words, whatever their case, spacing, accents or markup.
#[derive(Debug, Default)]
pub struct Phrases {
    automaton: Option<AhoCorasick>,
    /// For each pattern: its phrase's place in the given list, and how many sentences end in it.
    patterns: Vec<(usize, usize)>,
}

impl Phrases {
    /// `None` if they are too many. A phrase without words matches nothing.
    pub fn new(phrases: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        let folded = phrases.into_iter().map(|phrase| Folded::of(phrase.as_ref())).enumerate();
        let folded: Vec<_> = folded.filter(|(_, phrase)| !phrase.text.is_empty()).collect();
        if folded.is_empty() {
            return Some(Self::default());
        }
        // A full table of states would take the hook longer to build than to search.
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(folded.iter().map(|(_, phrase)| &phrase.text));
        let patterns = folded.iter().map(|(index, phrase)| (*index, phrase.stops.len())).collect();
        Some(Self { automaton: Some(automaton.ok()?), patterns })
    }

    /// Each occurrence, in order: the phrase's place in the list, and the bytes of `text`.
    pub fn find(&self, text: &str) -> Vec<(usize, Range<usize>)> {
        let Some(automaton) = &self.automaton else { return Vec::new() };
        let folded = Folded::of(text);
        let stops_before = |end: usize| folded.stops.partition_point(|&stop| stop < end);
        let whole = automaton.find_overlapping_iter(&folded.text).filter_map(|found| {
            let &(index, stops) = self.patterns.get(found.pattern().as_usize())?;
            let is_whole = folded.is_edge(found.start())
                && folded.is_edge(found.end())
                && stops_before(found.end()) - stops_before(found.start() + 1) <= stops;
            is_whole.then(|| (index, folded.span_in(text, found.range())))
        });
        let mut found: Vec<_> = whole.collect();
        found.sort_by_key(|(_, span)| span.start);
        found
    }
}

//! The seeds of a property test.

use std::ops::RangeInclusive;

/// `SEEDS=21-40` tries others than the usual ones.
pub fn seeds(usual: RangeInclusive<u64>) -> RangeInclusive<u64> {
    let Ok(text) = std::env::var("SEEDS") else { return usual };
    let (first, last) = text.split_once('-').unwrap_or((&text, &text));
    first.parse().unwrap()..=last.parse().unwrap()
}

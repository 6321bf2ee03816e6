//! Every run of eight words in a text, as a hash that case, spacing and punctuation do not change.

use std::collections::VecDeque;
use std::ops::Range;

/// The length of a run. A word counts as two, and a character of a script without spaces as one.
const RUN_WEIGHT: usize = 16;
const FNV_START: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

struct HashedWord {
    hash: u64,
    start: usize,
    weight: usize,
}

/// The latest words, with a rolling hash of them.
#[derive(Default)]
struct Window {
    words: VecDeque<HashedWord>,
    hash: u64,
    weight: usize,
}

impl Window {
    /// Returns the run that ends with this word, and where it starts.
    fn push(&mut self, word: HashedWord) -> Option<(u64, usize)> {
        let hash = (word.hash ^ (word.hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.hash = self.hash.rotate_left(3) ^ hash;
        self.weight += word.weight;
        self.words.push_back(HashedWord { hash, ..word });
        while self.weight - self.words.front()?.weight >= RUN_WEIGHT {
            let oldest = self.words.pop_front()?;
            self.hash ^= oldest.hash.rotate_left(3 * self.words.len() as u32);
            self.weight -= oldest.weight;
        }
        (self.weight >= RUN_WEIGHT).then_some((self.hash, self.words.front()?.start))
    }
}

/// Calls `visit` with the hash and the bytes of each run, in order.
pub(super) fn each(text: &str, mut visit: impl FnMut(u64, Range<usize>)) {
    let mut window = Window::default();
    let mut finish = |word: Option<HashedWord>, end: usize| {
        if let Some((hash, start)) = word.and_then(|word| window.push(word)) {
            visit(hash, start..end);
        }
    };
    let mut word: Option<HashedWord> = None;
    for (at, letter) in text.char_indices() {
        let lower = match letter {
            _ if letter.is_ascii_alphanumeric() => letter.to_ascii_lowercase(),
            // These have no width, so they do not divide a word.
            '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => continue,
            _ if letter.is_ascii() || !letter.is_alphanumeric() => {
                finish(word.take(), at);
                continue;
            }
            _ if has_no_spaces(letter) => {
                finish(word.take(), at);
                let alone = HashedWord { hash: letter.into(), start: at, weight: 1 };
                finish(Some(alone), at + letter.len_utf8());
                continue;
            }
            _ => letter.to_lowercase().next().unwrap_or(letter),
        };
        let word = word.get_or_insert(HashedWord { hash: FNV_START, start: at, weight: 2 });
        word.hash = (word.hash ^ u64::from(lower)).wrapping_mul(FNV_PRIME);
    }
    finish(word, text.len());
}

/// Thai, Lao, Japanese and Chinese.
fn has_no_spaces(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

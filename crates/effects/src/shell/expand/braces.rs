//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::shell::Shell;
use crate::shell_syntax::{Word, WordPart};
use crate::word::NUMBER;

/// A longer sequence is only ever counted through, so one partly known word stands for it.
const LONGEST_SEQUENCE: u64 = 256;

#[derive(Clone, Copy)]
enum BraceToken<'w> {
    Character(char),
    Part(&'w WordPart),
}

/// A `{` that is still open.
#[derive(Default)]
struct BraceGroup<'w> {
    /// The expansions of each alternative that a comma has ended.
    earlier: Vec<Vec<Vec<BraceToken<'w>>>>,
    /// The expansions of the text before the `{`.
    before: Vec<Vec<BraceToken<'w>>>,
}

impl Shell<'_, '_> {
    /// The words that a word expands to, if it has braces.
    pub(super) fn braces(&mut self, word: &[WordPart]) -> Option<Vec<Word>> {
        let has = |wanted| {
            word.iter().any(|it| matches!(it, WordPart::Bare(text) if text.contains(wanted)))
        };
        if !has('{') || !has('}') {
            return None;
        }
        let length = |part: &WordPart| if let WordPart::Bare(text) = part { text.len() } else { 1 };
        self.analysis
            .has_room(word.iter().map(length).sum::<usize>() * 4 * size_of::<BraceToken<'_>>())
            .then_some(())?;
        let mut open: Vec<BraceGroup<'_>> = Vec::new();
        let mut current = vec![Vec::new()];
        for token in word.iter().flat_map(tokens) {
            match (token, open.last_mut()) {
                (BraceToken::Character('{'), _) => {
                    self.analysis.spend(8).then_some(())?;
                    let before = std::mem::replace(&mut current, vec![Vec::new()]);
                    open.push(BraceGroup { before, ..BraceGroup::default() });
                }
                (BraceToken::Character(','), Some(group)) => {
                    self.analysis.spend(4).then_some(())?;
                    group.earlier.push(std::mem::replace(&mut current, vec![Vec::new()]));
                }
                (BraceToken::Character('}'), Some(_)) => {
                    let BraceGroup { mut earlier, before } = open.pop()?;
                    let choices = if !earlier.is_empty() {
                        earlier.push(current);
                        earlier.into_iter().flatten().collect()
                    } else if let Some(values) = sequence(&current) {
                        values
                    } else {
                        let opened = self.product(&[vec![BraceToken::Character('{')]], &current)?;
                        self.product(&opened, &[vec![token]])?
                    };
                    current = self.product(&before, &choices)?;
                }
                _ => {
                    self.analysis.spend(current.len() - 1).then_some(())?;
                    current.iter_mut().for_each(|expansion| expansion.push(token));
                }
            }
        }
        // A brace that never closes is text, and so are its commas.
        while let Some(BraceGroup { earlier, before }) = open.pop() {
            let mut text = self.product(&before, &[vec![BraceToken::Character('{')]])?;
            for alternative in earlier {
                let joined = self.product(&text, &alternative)?;
                text = self.product(&joined, &[vec![BraceToken::Character(',')]])?;
            }
            current = self.product(&text, &current)?;
        }
        Some(current.iter().map(|tokens| as_word(tokens)).collect())
    }

    fn product<'w>(
        &mut self,
        heads: &[Vec<BraceToken<'w>>],
        tails: &[Vec<BraceToken<'w>>],
    ) -> Option<Vec<Vec<BraceToken<'w>>>> {
        let mut joined = Vec::new();
        for head in heads {
            for tail in tails {
                self.analysis.spend(4 + (head.len() + tail.len()) / 2).then_some(())?;
                joined.push([head.as_slice(), tail].concat());
            }
        }
        Some(joined)
    }
}

fn tokens(part: &WordPart) -> Vec<BraceToken<'_>> {
    match part {
        WordPart::Bare(text) => text.chars().map(BraceToken::Character).collect(),
        other => vec![BraceToken::Part(other)],
    }
}

fn as_word(tokens: &[BraceToken<'_>]) -> Word {
    let mut word = Word::new();
    for token in tokens {
        match (token, word.last_mut()) {
            (BraceToken::Character(character), Some(WordPart::Bare(text))) => text.push(*character),
            (BraceToken::Character(character), _) => {
                word.push(WordPart::Bare(character.to_string()))
            }
            (BraceToken::Part(part), _) => word.push(WordPart::clone(part)),
        }
    }
    word
}

fn sequence<'w>(inside: &[Vec<BraceToken<'w>>]) -> Option<Vec<Vec<BraceToken<'w>>>> {
    let [inside] = inside else { return None };
    let word = as_word(inside);
    let (first, rest) = crate::shell_syntax::bare_text(&word)?.split_once("..")?;
    let (last, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = usize::try_from(step.parse::<i64>().ok()?.unsigned_abs().max(1)).ok()?;
    let letter = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic);
    let letters = letter(first).zip(letter(last));
    let (from, to): (i64, i64) = match letters {
        Some((from, to)) => (u32::from(from).into(), u32::from(to).into()),
        None => (first.parse().ok()?, last.parse().ok()?),
    };
    if from.abs_diff(to) > LONGEST_SEQUENCE {
        return Some(vec![vec![BraceToken::Character(NUMBER)]]);
    }
    let is_padded = |text: &&str| text.len() > 1 && text.trim_start_matches('-').starts_with('0');
    let width = if [first, last].iter().any(is_padded) { first.len().max(last.len()) } else { 0 };
    let mut numbers: Vec<i64> = (from.min(to)..=from.max(to)).collect();
    if from > to {
        numbers.reverse();
    }
    let spelled = |number: i64| match u8::try_from(number).ok().filter(|_| letters.is_some()) {
        Some(code) => char::from(code).to_string(),
        None => format!("{number:0width$}"),
    };
    let values = numbers.into_iter().step_by(step).map(spelled);
    Some(values.map(|value| value.chars().map(BraceToken::Character).collect()).collect())
}

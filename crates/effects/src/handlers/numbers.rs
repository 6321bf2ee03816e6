//! `seq` and `date`, whose output often becomes part of a file's name.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::stream::Stream;
use crate::word::{self, FRAGMENT, NUMBER};

/// A loop is read once for each value, so one hole stands for a longer sequence, such as
/// the ten or more rounds of a loop that polls.
const LONGEST_SEQUENCE: usize = 9;
/// The letters after a `%` for which `date` prints digits.
const NUMERIC_FIELDS: &str = "CdFgGHIjmMNRsSTuUVwWyY";

pub fn seq(_: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    if args.has("--format --separator") {
        return Stream::line(&FRAGMENT.to_string());
    }
    sequence(args.words).map_or_else(|| Stream::line(&NUMBER.to_string()), Stream::text)
}

/// The lines of a short sequence of whole numbers.
fn sequence(words: &[String]) -> Option<String> {
    let (is_padded, words) = match words {
        [option, rest @ ..] if option == "-w" => (true, rest),
        _ => (false, words),
    };
    let numbers = words.iter().map(|word| word.parse().ok()).collect::<Option<Vec<i64>>>()?;
    let (first, step, last) = match *numbers.as_slice() {
        [last] => (1, 1, last),
        [first, last] => (first, 1, last),
        [first, step, last] => (first, step, last),
        _ => return None,
    };
    let all = std::iter::successors(Some(first), |number| number.checked_add(step));
    let all = all.take_while(|number| if step < 0 { *number >= last } else { *number <= last });
    let values: Vec<_> = all.take(LONGEST_SEQUENCE + 1).collect();
    let ends = words.first().into_iter().chain(words.last());
    let width = if is_padded { ends.map(String::len).max()? } else { 0 };
    // Where GNU's `seq` prints nothing, BSD's counts down.
    (1..=LONGEST_SEQUENCE)
        .contains(&values.len())
        .then(|| values.iter().map(|number| format!("{number:0width$}\n")).collect())
}

pub fn date(_: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    let is_numeric = match args.operands().find_map(|word| word.strip_prefix('+')) {
        Some(format) => {
            let is_field = |text: &str| {
                let field = text.trim_start_matches(|it: char| it == '-' || it.is_ascii_digit());
                let rest = field.strip_prefix(|letter| NUMERIC_FIELDS.contains(letter));
                rest.is_some_and(|rest| rest.chars().all(word::is_in_number))
            };
            format.strip_prefix('%').is_some_and(|fields| fields.split('%').all(is_field))
        }
        None => args.has("--iso-8601") && args.value("--iso-8601").is_none(),
    };
    Stream::line(&if is_numeric { NUMBER } else { FRAGMENT }.to_string())
}

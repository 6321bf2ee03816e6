//! `seq` and `date`, whose output often becomes part of a file's name.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::planned::Values;
use crate::stream::Stream;
use crate::word::{self, FRAGMENT, NOTED_FRAGMENT, NOTED_NUMBER, NUMBER};

/// A loop is read once for each value, so one hole stands for a longer sequence, such as
/// the ten or more rounds of a loop that polls.
const LONGEST_SEQUENCE: usize = 9;
/// The letters after a `%` for which `date` prints digits.
const NUMERIC_FIELDS: &str = "CdFgGHIjmMNRsSTuUVwWyY";

pub fn seq(analysis: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    if args.has("--format --separator") {
        return Stream::line(&FRAGMENT.to_string());
    }
    sequence(analysis, args.words).unwrap_or_else(|| Stream::line(&NUMBER.to_string()))
}

/// The output for whole numbers.
fn sequence(analysis: &mut Analysis<'_>, words: &[String]) -> Option<Stream> {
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
    if values.len() > LONGEST_SEQUENCE {
        analysis.computed.note(NOTED_NUMBER, Values::Sequence { first, step, last, width });
        return Some(Stream::line(&NOTED_NUMBER.to_string()));
    }
    let lines: String = values.iter().map(|number| format!("{number:0width$}\n")).collect();
    // Where GNU's `seq` prints nothing, BSD's counts down.
    (!lines.is_empty()).then(|| Stream::text(lines))
}

pub fn date(analysis: &mut Analysis<'_>, args: &Args<'_>, _: &Process) -> Stream {
    let is_iso = args.has("--iso-8601") && args.value("--iso-8601").is_none();
    let format = args.operands().find_map(|word| word.strip_prefix('+')).or(is_iso.then_some("%F"));
    let is_numeric = match format {
        Some(format) => {
            let is_field = |text: &str| {
                let field = text.trim_start_matches(|it: char| it == '-' || it.is_ascii_digit());
                let rest = field.strip_prefix(|letter| NUMERIC_FIELDS.contains(letter));
                rest.is_some_and(|rest| rest.chars().all(word::is_in_number))
            };
            format.strip_prefix('%').is_some_and(|fields| fields.split('%').all(is_field))
        }
        None => false,
    };
    let is_now = !args.has("--date --file --reference -v");
    let Some(format) = format.filter(|_| is_now).map(str::to_owned) else {
        return Stream::line(&if is_numeric { NUMBER } else { FRAGMENT }.to_string());
    };
    let hole = if is_numeric { NOTED_NUMBER } else { NOTED_FRAGMENT };
    analysis.computed.note(hole, Values::Date { format, is_utc: args.has("-u --utc --universal") });
    Stream::line(&hole.to_string())
}

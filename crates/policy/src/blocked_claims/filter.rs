//! The plain forms of `head`, `tail`, `grep` and `sed`, whose output can be worked out exactly.

use std::ops::RangeInclusive;

/// A pattern with none of these means the same in every dialect.
const SPECIAL: [char; 14] = ['.', '*', '[', ']', '\\', '^', '$', '+', '?', '(', ')', '{', '}', '|'];
const USUAL_LINES: usize = 10;

pub(super) enum Filter {
    /// Keeps, or drops, the lines with these numbers.
    Numbered {
        lines: RangeInclusive<usize>,
        keeps: bool,
    },
    Last(usize),
    /// Keeps, or drops, the lines that hold `text`.
    Holding {
        text: String,
        ignores_case: bool,
        keeps: bool,
    },
    Replaced {
        old: String,
        new: String,
        times: usize,
    },
}

impl Filter {
    /// `None` for any other program, option or pattern.
    pub(super) fn of(words: &[String]) -> Option<Self> {
        let words = Vec::from_iter(words.iter().map(String::as_str));
        let (filter, files) = match words.split_first()? {
            (&"head", rest) => {
                let (count, files) = count(rest);
                let last = count.map_or(Some(USUAL_LINES), |it| it.parse().ok())?;
                (Self::Numbered { lines: 1..=last, keeps: true }, files)
            }
            (&"tail", rest) => match count(rest) {
                (Some(first), files) if first.starts_with('+') => {
                    (Self::Numbered { lines: first.parse().ok()?..=usize::MAX, keeps: true }, files)
                }
                (count, files) => {
                    (Self::Last(count.map_or(Some(USUAL_LINES), |it| it.parse().ok())?), files)
                }
            },
            (&"grep", rest) => {
                let (options, rest) = rest.split_at(rest.iter().position(|it| !is_option(it))?);
                let (pattern, files) = rest.split_first()?;
                (Self::of_grep(&options.concat(), pattern)?, files)
            }
            (&"sed", ["-n", script, files @ ..]) => {
                (Self::at(script.strip_suffix('p')?, true)?, files)
            }
            (&"sed", [script, files @ ..]) => (Self::of_sed(script)?, files),
            _ => return None,
        };
        (!files.iter().any(|it| is_option(it))).then_some(filter)
    }

    fn of_grep(options: &str, pattern: &str) -> Option<Self> {
        options.chars().all(|letter| "-ivhnEF".contains(letter)).then_some(())?;
        let (ignores_case, keeps) = (options.contains('i'), !options.contains('v'));
        Some(Self::Holding { text: literal(pattern)?, ignores_case, keeps })
    }

    fn of_sed(script: &str) -> Option<Self> {
        let Some(rest) = script.strip_prefix('s') else {
            return Self::at(script.strip_suffix('d')?, false);
        };
        let parts = Vec::from_iter(rest.split(rest.chars().next()?));
        let ["", old, new, flag @ ("" | "g")] = parts[..] else { return None };
        let times = if flag.is_empty() { 1 } else { usize::MAX };
        let new = (!new.contains(['&', '\\'])).then(|| new.to_owned())?;
        Some(Self::Replaced { old: literal(old)?, new, times })
    }

    /// The lines at one of sed's addresses: `3`, `3,9`, `3,$` or `/text/`.
    fn at(address: &str, keeps: bool) -> Option<Self> {
        if let Some(pattern) = address.strip_prefix('/').and_then(|it| it.strip_suffix('/')) {
            let text = literal(pattern).filter(|text| !text.contains('/'))?;
            return Some(Self::Holding { text, ignores_case: false, keeps });
        }
        let (first, last) = address.split_once(',').unwrap_or((address, address));
        let last = if last == "$" { usize::MAX } else { last.parse().ok()? };
        let first = first.parse().ok()?;
        Some(Self::Numbered { lines: first..=last.max(first), keeps })
    }

    pub(super) fn applied_to(&self, input: &str) -> String {
        let all = input.split_inclusive('\n');
        match self {
            Self::Numbered { lines, keeps } => {
                let kept = all.zip(1..).filter(|(_, number)| lines.contains(number) == *keeps);
                kept.map(|(line, _)| line).collect()
            }
            Self::Last(count) => all.clone().skip(all.count().saturating_sub(*count)).collect(),
            Self::Holding { text, ignores_case: true, keeps } => {
                let text = text.to_lowercase();
                all.filter(|line| line.to_lowercase().contains(&text) == *keeps).collect()
            }
            Self::Holding { text, keeps, .. } => {
                all.filter(|line| line.contains(text) == *keeps).collect()
            }
            Self::Replaced { old, new, times } => {
                all.map(|line| line.replacen(old, new, *times)).collect()
            }
        }
    }
}

fn is_option(word: &str) -> bool {
    word.starts_with('-')
}

/// The count in `-n 5`, `-n5` or `-5`, and the words after it.
fn count<'a>(words: &'a [&'a str]) -> (Option<&'a str>, &'a [&'a str]) {
    match words {
        ["-n", count, files @ ..] => (Some(count), files),
        [option, files @ ..] if is_option(option) => {
            (option.strip_prefix("-n").or(option.strip_prefix('-')), files)
        }
        files => (None, files),
    }
}

fn literal(pattern: &str) -> Option<String> {
    let is_plain = !pattern.is_empty() && !pattern.contains(SPECIAL) && !pattern.contains('\n');
    (is_plain && vetogate_effects::word::is_known(pattern)).then(|| pattern.to_owned())
}

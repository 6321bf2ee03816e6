//! Sorts a command's words into options and operands, as the program would.

use std::borrow::Cow;

use super::Syntax;
use super::program::option_name;
use crate::word;

/// The options that a program has, in the form of `values` and `flags`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Options<'w> {
    pub values: &'w str,
    pub flags: &'w str,
}

/// How to read the options that no table lists. By default none takes a value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Guess {
    #[default]
    Flags,
    /// Only the option at this place takes the next word.
    Value(usize),
    /// Each takes the next word, except the one at this place.
    Values { except: Option<usize> },
    /// In `-ihello`, the first unlisted letter takes the rest of the word.
    Attached,
}

impl Guess {
    fn takes_next(self, place: usize) -> bool {
        match self {
            Self::Flags | Self::Attached => false,
            Self::Value(only) => only == place,
            Self::Values { except } => except != Some(place),
        }
    }
}

/// With this many unlisted letters, a word is as likely an option with its value as a bundle.
const MIN_UNLISTED_LETTERS: usize = 5;

#[derive(Debug, Clone)]
pub(crate) struct Args<'w> {
    /// The program's bare name.
    pub name: &'w str,
    /// Everything after the name.
    pub words: &'w [String],
    pub(crate) syntax: Syntax,
    pub(crate) guess: Guess,
    pub(crate) options: Vec<Given<'w>>,
    /// Places in `words`.
    pub(crate) operands: Vec<usize>,
    /// The place of the `--` that ends the options.
    pub(crate) dashes: Option<usize>,
}

#[derive(Debug, Clone)]
pub(crate) struct Given<'w> {
    /// All spellings of the option, as `values` lists them.
    spellings: Cow<'w, str>,
    value: Option<&'w str>,
    pub place: usize,
    /// It is not listed, and the next word may be its value.
    pub in_doubt: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Takes {
    Unlisted,
    Nothing,
    Attached,
    One,
    Two,
    /// One value, after which all words are operands: `python -m`.
    Last,
}

impl<'w> Args<'w> {
    /// `tables` are searched in order, so a subcommand's options come before the program's.
    pub fn parse(
        name: &'w str,
        words: &'w [String],
        syntax: Syntax,
        tables: &[Options<'w>],
    ) -> Self {
        Self::parse_guessing(name, words, syntax, tables, Guess::Flags)
    }

    pub fn parse_guessing(
        name: &'w str,
        words: &'w [String],
        syntax: Syntax,
        tables: &[Options<'w>],
        guess: Guess,
    ) -> Self {
        let (options, operands) = (Vec::new(), Vec::new());
        let mut args = Self { name, words, syntax, guess, options, operands, dashes: None };
        let mut next = 0;
        while let Some(word) = words.get(next) {
            let place = next;
            next += 1;
            let is_last = if word == "--" {
                args.dashes = Some(place);
                true
            } else if word.starts_with("--") || (syntax == Syntax::Words && is_option(word)) {
                let (name, attached) =
                    word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
                let (spellings, takes) = args.look_up(name.into(), tables);
                args.give(spellings, takes, attached, place, &mut next)
            } else if is_option(word) || (syntax == Syntax::Tar && place == 0) {
                args.bundle(word, place, tables, &mut next)
            } else if args.is_past_operands(place) {
                false
            } else {
                args.operands.push(place);
                syntax == Syntax::Ordered
            };
            if is_last {
                break;
            }
        }
        args.operands.extend(next..words.len());
        args
    }

    /// In the `named` syntax, the first option after an operand ends the operands.
    fn is_past_operands(&self, place: usize) -> bool {
        self.syntax == Syntax::Named && self.operands.last().is_some_and(|last| last + 1 < place)
    }

    fn bundle(
        &mut self,
        word: &'w str,
        place: usize,
        tables: &[Options<'w>],
        next: &mut usize,
    ) -> bool {
        // Some programs that bundle also have longer options with one dash, as in `sqlite3 -init`.
        if word.len() > 2
            && let (Cow::Borrowed(spellings), takes) = self.look_up(word.to_owned().into(), tables)
        {
            return self.give(spellings.into(), takes, None, place, next);
        }
        let mut letters = word.strip_prefix('-').unwrap_or(word).chars();
        let is_unlisted =
            |letter: &char| self.look_up(format!("-{letter}").into(), tables).1 == Takes::Unlisted;
        let has_value = self.guess == Guess::Attached
            && letters.clone().filter(is_unlisted).nth(MIN_UNLISTED_LETTERS - 1).is_some();
        while let Some(letter) = letters.next() {
            let (spellings, takes) = self.look_up(format!("-{letter}").into(), tables);
            let rest = letters.as_str();
            let takes = match takes {
                Takes::Unlisted if has_value => Takes::Attached,
                Takes::Unlisted if !rest.is_empty() => Takes::Nothing,
                listed => listed,
            };
            let takes_rest = takes != Takes::Nothing && !rest.is_empty() && word.starts_with('-');
            let rest =
                rest.strip_prefix('=').filter(|_| self.syntax == Syntax::Bundled).unwrap_or(rest);
            let is_last = self.give(spellings, takes, takes_rest.then_some(rest), place, next);
            if takes_rest || is_last {
                return is_last;
            }
        }
        false
    }

    /// Records an option with its values, and says whether it ends the options.
    fn give(
        &mut self,
        spellings: Cow<'w, str>,
        takes: Takes,
        attached: Option<&'w str>,
        place: usize,
        next: &mut usize,
    ) -> bool {
        let words = self.words;
        let in_doubt = takes == Takes::Unlisted
            && attached.is_none()
            && words.get(*next).is_some_and(|word| !is_option(word))
            && !self.is_past_operands(*next);
        let mut following = || {
            let word = words.get(*next)?;
            *next += 1;
            Some(word.as_str())
        };
        let value = match takes {
            Takes::Unlisted if in_doubt && self.guess.takes_next(place) => following(),
            Takes::Unlisted | Takes::Nothing | Takes::Attached => attached,
            Takes::One | Takes::Two | Takes::Last => attached.or_else(&mut following),
        };
        // Of two values the first is a name, so the second is the one that selectors want.
        let value = if takes == Takes::Two { following() } else { value };
        self.options.push(Given { spellings, value, place, in_doubt });
        takes == Takes::Last
    }

    fn look_up(&self, name: Cow<'w, str>, tables: &[Options<'w>]) -> (Cow<'w, str>, Takes) {
        // A search for the text is faster than splitting a list that lacks it.
        let text = if self.syntax == Syntax::Words { name.trim_start_matches('-') } else { &name };
        let listed = || {
            let lists = tables.iter().flat_map(|it| [(it.values, true), (it.flags, false)]);
            lists.filter(|(list, _)| list.contains(text)).flat_map(|(list, has_value)| {
                list.split_whitespace().map(move |group| (group, has_value))
            })
        };
        let find = |fits: &dyn Fn(&str) -> bool| {
            listed().find_map(|(group, has_value)| {
                let spelling = group.split('|').find(|spelling| fits(option_name(spelling)))?;
                Some((
                    Cow::Borrowed(group),
                    if has_value { takes(spelling, group) } else { Takes::Nothing },
                ))
            })
        };
        let abbreviates =
            matches!(self.syntax, Syntax::Gnu | Syntax::Tar) && name.starts_with("--");
        // An ambiguous abbreviation is an error in the program, so either reading will do.
        find(&|spelling| self.is_same(spelling, &name))
            .or_else(|| abbreviates.then(|| find(&|spelling| spelling.starts_with(&*name)))?)
            .unwrap_or((name, Takes::Unlisted))
    }

    fn is_same(&self, one: &str, other: &str) -> bool {
        match self.syntax {
            Syntax::Words => one.trim_start_matches('-') == other.trim_start_matches('-'),
            _ => one == other,
        }
    }

    fn given<'s>(&'s self, name: &'s str) -> impl Iterator<Item = Option<&'w str>> + 's {
        let is_it = move |given: &&Given<'_>| {
            given.spellings.split('|').any(|spelling| self.is_same(option_name(spelling), name))
        };
        self.options.iter().filter(is_it).map(|given| given.value)
    }

    /// Whether any of these options is given: `"-n --dry-run=client|--dry-run=server"`.
    pub fn has(&self, options: &str) -> bool {
        if self.options.is_empty() {
            return false;
        }
        options.split(|it: char| it == '|' || it.is_whitespace()).any(|option| {
            match option.split_once('=') {
                Some((name, pattern)) => self.values(name).any(|value| {
                    word::fits(&pattern.to_ascii_lowercase(), &value.to_ascii_lowercase())
                }),
                // The last mention counts, and `--dry-run=false` switches it off.
                None => {
                    !option.is_empty()
                        && self.given(option).last().is_some_and(|it| it != Some("false"))
                }
            }
        })
    }

    pub fn count(&self, option: &str) -> usize {
        self.given(option).count()
    }

    pub fn values<'s>(&'s self, option: &'s str) -> impl Iterator<Item = &'w str> + 's {
        self.given(option).flatten()
    }

    /// The last value of an option, which is the one that most programs use.
    pub fn value(&self, option: &str) -> Option<&'w str> {
        self.values(option).last()
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &'w str> + ExactSizeIterator + '_ {
        let words = self.words;
        self.operands.iter().map(move |&place| words.get(place).map_or("", String::as_str))
    }

    /// The words from the operand with this index on, options among them.
    pub fn words_from_operand(&self, index: usize) -> &'w [String] {
        self.operands.get(index).and_then(|&place| self.words.get(place..)).unwrap_or_default()
    }

    /// The operands before a `--`, and those after it if there is one.
    pub fn split_at_dashes(&self) -> (Vec<&'w str>, Option<&'w [String]>) {
        let is_before = |place: &&usize| self.dashes.is_none_or(|dashes| **place < dashes);
        let before = self.operands().take(self.operands.iter().filter(is_before).count());
        (before.collect(), self.dashes.and_then(|dashes| self.words.get(dashes + 1..)))
    }
}

fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// How the option takes its value. A suffix such as `?` on a group's last spelling applies to all.
fn takes(spelling: &str, group: &str) -> Takes {
    let mark = |text: &str| match text.strip_prefix(option_name(text)) {
        Some("?") => Some(Takes::Attached),
        Some(":2") => Some(Takes::Two),
        Some("!") => Some(Takes::Last),
        _ => None,
    };
    mark(spelling).or_else(|| mark(group)).unwrap_or(Takes::One)
}

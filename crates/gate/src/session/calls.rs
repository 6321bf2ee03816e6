//! The calls in a journal that bear on some paths, each with its end, read in bounded memory.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;

use super::lines::{Begin, End, Head, Line, Lines, head};

/// A call whose end has not come after this many later ones is taken to have none.
const MAX_WAITING: usize = 10_000;
/// Found in the line of each call that can bear on a file without naming it.
const BEARS_ON_ANY: [&str; 3] = [r#""may_make_files":true"#, r#"{"swept":"#, r#"{"removed":"#];

pub type Call = (Box<Begin>, Option<End>);

/// Tells from a line's text whether it may name a path at or below one of some roots.
pub struct Mentions(Vec<Finder<'static>>);

impl Mentions {
    pub fn of(roots: &[PathBuf]) -> Self {
        let start = |root: &PathBuf| {
            let mut quoted = serde_json::to_vec(root).unwrap_or_default();
            quoted.pop();
            Finder::new(&quoted).into_owned()
        };
        Self(roots.iter().map(start).collect())
    }

    pub fn of_texts(texts: &[&'static str]) -> Self {
        Self(texts.iter().map(|text| Finder::new(*text)).collect())
    }

    /// Also takes in the calls that can bear on a file without naming it.
    pub fn or_any(mut self) -> Self {
        self.0.extend(BEARS_ON_ANY.map(Finder::new));
        self
    }

    fn is_in(&self, line: &[u8]) -> bool {
        self.0.iter().any(|text| text.find(line).is_some())
    }
}

/// Whether a journal names exactly this path.
pub fn names(journal: &Path, path: &Path) -> io::Result<bool> {
    holds_text(journal, &serde_json::to_vec(path)?)
}

pub fn holds_text(journal: &Path, text: &[u8]) -> io::Result<bool> {
    let (text, mut lines) = (Finder::new(text), Lines::from(journal, 0));
    while let Some(line) = lines.next_line()? {
        if text.find(line).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The calls in the order in which they began. Only the lines of those that are wanted are parsed.
struct Calls<'c> {
    lines: Lines<'c>,
    wanted: &'c Mentions,
    waiting: VecDeque<Call>,
    /// How many calls have left `waiting`.
    given: usize,
    /// The number of each waiting call that may yet get an end.
    open: BTreeMap<String, usize>,
}

impl<'c> Calls<'c> {
    fn new(journal: &'c Path, wanted: &'c Mentions) -> Self {
        let (waiting, open) = Default::default();
        Self { lines: Lines::from(journal, 0), wanted, waiting, given: 0, open }
    }

    fn next_call(&mut self) -> io::Result<Option<Call>> {
        while self.waiting.len() < MAX_WAITING
            && self.waiting.front().is_none_or(|it| self.is_open_and_oldest(it))
        {
            let Some(line) = self.lines.next_line()? else { break };
            let (call, is_begin) = match head(line) {
                Some(Head::Begin(call)) => (call, true),
                Some(Head::End(call)) => (call, false),
                None => continue,
            };
            // An end belongs to the latest call of its name, whether or not that one is wanted.
            let place = self.open.remove(&*call).and_then(|number| number.checked_sub(self.given));
            let is_wanted = if is_begin { self.wanted.is_in(line) } else { place.is_some() };
            if !is_wanted {
                continue;
            }
            match serde_json::from_slice(line) {
                Ok(Line::Begin(begin)) => {
                    self.open.insert(begin.call.clone(), self.given + self.waiting.len());
                    self.waiting.push_back((begin, None));
                }
                Ok(Line::End(end)) => {
                    if let Some((_, slot)) = place.and_then(|place| self.waiting.get_mut(place)) {
                        *slot = Some(end);
                    }
                }
                Err(_) => {}
            }
        }
        let Some(call) = self.waiting.pop_front() else { return Ok(None) };
        if self.is_open_and_oldest(&call) {
            self.open.remove(&call.0.call);
        }
        self.given += 1;
        Ok(Some(call))
    }

    fn is_open_and_oldest(&self, (begin, _): &Call) -> bool {
        self.open.get(&begin.call) == Some(&self.given)
    }
}

/// Visits the wanted calls of several journals in the order of their times, as if they were one.
pub fn each_call(
    journals: &[PathBuf],
    wanted: &Mentions,
    mut visit: impl FnMut(Call),
) -> io::Result<()> {
    let mut next = BTreeMap::new();
    for (number, journal) in journals.iter().enumerate() {
        let mut calls = Calls::new(journal, wanted);
        next.extend(calls.next_call()?.map(|call| ((call.0.at, number), (call, calls))));
    }
    while let Some(((_, number), (call, mut calls))) = next.pop_first() {
        visit(call);
        next.extend(calls.next_call()?.map(|call| ((call.0.at, number), (call, calls))));
    }
    Ok(())
}

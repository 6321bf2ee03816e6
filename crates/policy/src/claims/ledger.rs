//! The ledger file: Markdown, so that its owner can keep it in any editor.
//!
//! A line that fits nowhere is an error. Skipping it could drop a blocked phrase unnoticed.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use vetogate_text::without_bom;

use super::{Phrases, words};

pub const MAX_LEDGER_BYTES: usize = 1 << 20;
const VERSION: &str = "1";

/// What may, and what may never, be said about the owner.
#[derive(Debug, Default)]
pub struct Ledger {
    /// What the owner is called, besides "I" and "we".
    pub names: Vec<String>,
    pub facts: Vec<Fact>,
    pub blocked: Vec<Blocked>,
    phrases: Phrases,
    /// For each phrase, its entry's place in `blocked`.
    owners: Vec<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Fact {
    pub name: String,
    pub source: String,
    /// The ways to say it.
    pub wordings: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Blocked {
    pub name: String,
    pub reason: String,
    pub file: String,
    pub line: usize,
}

#[derive(Debug)]
pub struct BlockedMatch<'a> {
    pub entry: &'a Blocked,
    /// The bytes of the searched text.
    pub span: Range<usize>,
}

/// It never quotes the ledger, so it may be logged.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct LedgerError {
    pub file: String,
    pub line: Option<usize>,
    pub problem: &'static str,
}

type LedgerProblem = (usize, &'static str);

#[derive(Clone, Copy, PartialEq, Eq)]
enum LedgerPart {
    Names,
    Facts,
    Blocked,
}

struct LedgerEntry {
    part: LedgerPart,
    name: String,
    line: usize,
    /// The source of a fact, or the reason for a block.
    note: String,
    items: Vec<String>,
}

impl Ledger {
    /// Joins ledgers, each given by its name and its bytes, if those could be read.
    pub fn read<'a>(
        files: impl IntoIterator<Item = (&'a str, Option<Vec<u8>>)>,
    ) -> Result<Self, LedgerError> {
        let (mut ledger, mut phrases) = (Self::default(), Vec::new());
        for (file, bytes) in files {
            let error = |line, problem| LedgerError { file: file.to_owned(), line, problem };
            let bytes =
                bytes.ok_or_else(|| error(None, "the file is missing or cannot be opened"))?;
            if bytes.len() > MAX_LEDGER_BYTES {
                return Err(error(None, "a ledger holds at most 1 MiB"));
            }
            let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
            let text = text.ok_or_else(|| error(None, "save it as plain text, in UTF-8"))?;
            let entries = entries(&text).map_err(|(line, problem)| error(Some(line), problem))?;
            for LedgerEntry { part, name, line, note, items } in entries {
                match part {
                    LedgerPart::Names => ledger.names.extend(items),
                    LedgerPart::Facts => {
                        ledger.facts.push(Fact { name, source: note, wordings: items })
                    }
                    LedgerPart::Blocked => {
                        ledger.owners.extend(items.iter().map(|_| ledger.blocked.len()));
                        phrases.extend(items);
                        let file = file.to_owned();
                        ledger.blocked.push(Blocked { name, reason: note, file, line });
                    }
                }
            }
            ledger.phrases = Phrases::new(&phrases)
                .ok_or_else(|| error(None, "it blocks too much to search"))?;
        }
        Ok(ledger)
    }

    pub fn blocks_nothing(&self) -> bool {
        self.blocked.is_empty()
    }

    /// Each place where `text` holds a blocked phrase. It may be plain, Markdown, HTML or JSON.
    pub fn find_blocked(&self, text: &str) -> Vec<BlockedMatch<'_>> {
        let found = self.phrases.find(text).into_iter().filter_map(|(phrase, span)| {
            Some(BlockedMatch { entry: self.blocked.get(*self.owners.get(phrase)?)?, span })
        });
        let mut found: Vec<_> = found.collect();
        found.dedup_by(|one, other| one.entry == other.entry && one.span.start == other.span.start);
        found
    }
}

impl fmt::Display for Blocked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the ledger entry \"{}\" blocks this: {}", self.name, self.reason)
    }
}

fn entries(text: &str) -> Result<Vec<LedgerEntry>, LedgerProblem> {
    let mut reader = LedgerParser::default();
    let text = without_comments(&text.replace("\r\n", "\n").replace('\r', "\n"))?;
    for (line, number) in text.lines().zip(1..) {
        let line = without_bom(line).trim();
        reader.line(line, number).map_err(|problem| (number, problem))?;
    }
    if reader.part.is_none() {
        return Err((1, "a ledger needs the heading `## Facts` or `## Blocked`"));
    }
    let mut names = HashSet::new();
    for entry in reader.entries.iter().filter(|entry| entry.part != LedgerPart::Names) {
        let problem = match entry.part {
            _ if !names.insert(words(&entry.name)) => "another entry already has this name",
            _ if entry.items.is_empty() => {
                "this entry needs at least one line that starts with `- `"
            }
            LedgerPart::Facts if entry.note.is_empty() => {
                "this fact needs a line that starts `Source:`"
            }
            LedgerPart::Blocked if entry.note.is_empty() => {
                "this entry needs a line that starts `Reason:`"
            }
            _ => continue,
        };
        return Err((entry.line, problem));
    }
    Ok(reader.entries)
}

/// Keeps the line ends, so that lines keep their numbers.
fn without_comments(text: &str) -> Result<String, LedgerProblem> {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, opened)) = rest.split_once("<!--") {
        kept.push_str(before);
        let unclosed = || (1 + kept.matches('\n').count(), "this comment needs `-->` at its end");
        let (comment, after) = opened.split_once("-->").ok_or_else(unclosed)?;
        kept.extend(comment.matches('\n'));
        rest = after;
    }
    Ok(kept + rest)
}

#[derive(Default)]
struct LedgerParser {
    part: Option<LedgerPart>,
    entries: Vec<LedgerEntry>,
    is_in_entry: bool,
    /// What a wrapped line would continue.
    open: Option<Open>,
}

#[derive(Clone, Copy)]
enum Open {
    Item,
    Note,
}

impl LedgerParser {
    fn line(&mut self, line: &str, number: usize) -> Result<(), &'static str> {
        let open = self.open.take();
        if line.chars().all(|it| "-*_= ".contains(it)) {
            return Ok(());
        }
        let title = line.trim_start_matches('#');
        if title.len() < line.len() && !title.starts_with(char::is_numeric) {
            return self.heading(line.len() - title.len(), title.trim_matches([' ', '#']), number);
        }
        let item = without_bullet(line);
        let label = labelled(item.unwrap_or(line));
        let Some(entry) = self.entries.last_mut().filter(|_| self.is_in_entry) else {
            return match label {
                Some((key, value)) if key == "version" && value != VERSION => {
                    Err("this Vetogate reads version 1 of the ledger")
                }
                _ if item.is_some() && self.part.is_some() => {
                    Err("put a line such as `### name` above this, to start an entry")
                }
                _ => Ok(()),
            };
        };
        let note = label.filter(|(key, _)| ["source", "reason", "why"].contains(&key.as_str()));
        let (text, more, open) = match (note, item, open) {
            (Some((_, value)), ..) => (Some(&mut entry.note), value, Open::Note),
            (None, Some(item), _) if words(item).is_empty() => {
                return Err("this line has no words");
            }
            (None, Some(item), _) => {
                entry.items.push(String::new());
                (entry.items.last_mut(), item, Open::Item)
            }
            (None, None, Some(Open::Item)) => (entry.items.last_mut(), line, Open::Item),
            (None, None, Some(Open::Note)) => (Some(&mut entry.note), line, Open::Note),
            (None, None, None) if entry.part == LedgerPart::Names => return Ok(()),
            (None, None, None) => return Err("start this line with `- `, `Source:` or `Reason:`"),
        };
        if let Some(text) = text {
            text.extend([if text.is_empty() { "" } else { " " }, more]);
        }
        self.open = Some(open);
        Ok(())
    }

    fn heading(&mut self, level: usize, title: &str, line: usize) -> Result<(), &'static str> {
        let part = match words(title).split(' ').next().unwrap_or_default() {
            _ if level > 2 => None,
            "names" | "name" => Some(LedgerPart::Names),
            "facts" | "fact" => Some(LedgerPart::Facts),
            "blocked" => Some(LedgerPart::Blocked),
            _ => None,
        };
        self.is_in_entry = part.is_none_or(|part| part == LedgerPart::Names);
        self.part = part.or(self.part);
        match self.part {
            None if level == 1 => self.is_in_entry = false,
            Some(own) if part.is_some() || (level > 2 && own != LedgerPart::Names) => {
                let (name, note, items) = (title.to_owned(), String::new(), Vec::new());
                let entry = LedgerEntry { part: own, name, line, note, items };
                self.entries.extend(self.is_in_entry.then_some(entry));
            }
            _ => {
                return Err(
                    "entries (`###`) go under `## Facts` or `## Blocked`, names under `## Names`",
                );
            }
        }
        Ok(())
    }
}

/// The text of an item of a list, with any bullet that an editor may put before it.
fn without_bullet(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|it: char| it.is_ascii_digit());
    let is_numbered = (1..=2).contains(&(line.len() - unnumbered.len()));
    let rest = match is_numbered {
        true => unnumbered.strip_prefix(['.', ')'])?,
        false => line.strip_prefix(['-', '*', '+', '•', '–', '—'])?,
    };
    let is_bullet = rest.starts_with(char::is_whitespace) || line.starts_with(['-', '•']);
    is_bullet.then(|| rest.trim_start())
}

/// `**Source:** text` gives `source` and `text`.
fn labelled(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once(':')?;
    Some((words(key), value.trim_start_matches(['*', '_']).trim()))
}

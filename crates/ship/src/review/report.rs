//! What a review found.

use std::fmt;

use serde::{Deserialize, Serialize};
use vetogate_text::{counted, escape};

const VERSION: u32 = 1;
/// The most places that one rule lists. The rest are only counted.
const MAX_FIXES: usize = 50;

pub(super) const READABLE: &str = "readable";
pub(super) const BLOCKED: &str = "blocked";
pub(super) const PRIVATE: &str = "private-passage";
/// A draft that fails one of these cannot be submitted or shipped, even with an approval.
const REFUSING: [&str; 3] = [READABLE, BLOCKED, PRIVATE];

/// It quotes no blocked or private text, so it may be stored and logged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub version: u32,
    pub item: String,
    pub rules: Vec<RuleOutcome>,
    /// Pictures, sound and other files that hold no text.
    pub unread: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleOutcome {
    pub rule: String,
    pub result: Mark,
    /// The item cannot be submitted or shipped like this.
    pub refuses: bool,
    pub fixes: Vec<Fix>,
    /// How many more places there are.
    pub more: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Mark {
    Pass,
    Fix,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub file: String,
    /// Both from 1. The column counts characters.
    pub line: usize,
    pub column: usize,
    pub problem: String,
    pub remedy: String,
}

/// One thing to fix, at an offset in a draft's source.
pub(super) struct Problem {
    pub at: usize,
    pub problem: String,
    pub remedy: String,
}

impl Problem {
    pub fn new(at: usize, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { at, problem: problem.into(), remedy: remedy.into() }
    }
}

impl Review {
    pub(super) fn of(item: String) -> Self {
        Self { version: VERSION, item, rules: Vec::new(), unread: Vec::new() }
    }

    /// Records one rule's result for one file.
    pub(super) fn add(&mut self, rule: &str, file: &str, source: &str, problems: Vec<Problem>) {
        if self.rules.iter().all(|outcome| outcome.rule != rule) {
            let (rule, fixes) = (rule.to_owned(), Vec::new());
            self.rules.push(RuleOutcome {
                rule,
                result: Mark::Pass,
                refuses: false,
                fixes,
                more: 0,
            });
        }
        let Some(outcome) = self.rules.iter_mut().find(|it| it.rule == rule) else { return };
        for Problem { at, problem, remedy } in problems {
            outcome.result = Mark::Fix;
            outcome.refuses = REFUSING.contains(&rule);
            if outcome.fixes.len() == MAX_FIXES {
                outcome.more += 1;
                continue;
            }
            let before = source.get(..source.floor_char_boundary(at)).unwrap_or_default();
            let line = 1 + before.matches('\n').count();
            let column = 1 + before.chars().rev().take_while(|it| *it != '\n').count();
            outcome.fixes.push(Fix { file: file.to_owned(), line, column, problem, remedy });
        }
    }

    pub fn passes(&self) -> bool {
        self.rules.iter().all(|outcome| outcome.result == Mark::Pass)
    }

    pub fn is_refused(&self) -> bool {
        self.rules.iter().any(|outcome| outcome.refuses)
    }

    pub fn summary(&self) -> String {
        let places: usize = self.rules.iter().map(|it| it.fixes.len() + it.more).sum();
        let things = counted(places, "thing");
        match places {
            _ if self.rules.is_empty() => "There is no text here to review.".to_owned(),
            0 => "Nothing to fix. That approves nothing: a person still decides.".to_owned(),
            _ if self.is_refused() => format!("{things} to fix. It cannot go out as it is."),
            _ => format!("{things} to fix."),
        }
    }

    /// The report, with each PASS and FIX as `paint` gives it.
    pub fn lines(&self, paint: impl Fn(Mark) -> String) -> Vec<String> {
        let mut lines = Vec::new();
        for RuleOutcome { rule, result, fixes, more, .. } in &self.rules {
            lines.push(format!("{}  {}", paint(*result), escape(rule)));
            for Fix { file, line, column, problem, remedy } in fixes {
                lines.push(format!("      {}:{line}:{column}  {}", escape(file), escape(problem)));
                lines.push(format!("        {}", escape(remedy)));
            }
            lines.extend((*more > 0).then(|| format!("      And {more} more.")));
        }
        if !self.unread.is_empty() {
            lines.push(format!("Not text, so not reviewed: {}", escape(&self.unread.join(", "))));
        }
        lines.extend([String::new(), self.summary()]);
        lines
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Pass { "PASS" } else { "FIX " })
    }
}

impl fmt::Display for Review {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.lines(|mark| mark.to_string()).join("\n"))
    }
}

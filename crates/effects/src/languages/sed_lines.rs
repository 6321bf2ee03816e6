//! How much of a file a `sed` script lets through, which tells an edit from emptying the file.

use std::collections::HashSet;

use regex_lite::Regex;

use crate::posix_regex::translated;

/// Fewer uncommitted lines may go in an edit.
const MANY_LINES: usize = 20;

/// One command of a script, with the lines that it is for.
#[derive(Default)]
pub(super) struct SedCommand<'t> {
    pub addresses: Vec<Address<'t>>,
    pub is_negated: bool,
    pub name: char,
    /// The pattern, replacement and flags of an `s`.
    pub substitution: Option<[&'t str; 3]>,
}

#[derive(Clone, Copy)]
pub(super) enum Address<'t> {
    Line(usize),
    Last,
    Pattern(&'t str),
    /// A step, an offset or a pattern with flags.
    Other,
}

pub(super) struct SedScript<'t> {
    pub commands: Vec<SedCommand<'t>>,
    /// It prints only what a command tells it to, as with `-n`.
    pub is_quiet: bool,
    pub is_extended: bool,
}

impl SedCommand<'_> {
    fn prints(&self) -> bool {
        "pPlaicrRe=".contains(self.name)
            || self.substitution.is_some_and(|[_, _, flags]| flags.contains('p'))
    }

    fn blanks_line(&self) -> bool {
        self.substitution.is_some_and(|[pattern, replacement, _]| {
            replacement.is_empty() && pattern.trim_matches(['^', '$']) == ".*"
        })
    }

    /// Whether it can drop lines without naming each, unlike `5d`, `5,9d` and `/old/d`.
    fn drops_broadly(&self) -> bool {
        let is_broad =
            self.is_negated || matches!(self.addresses.last(), None | Some(Address::Last));
        matches!(self.name, 'q' | 'Q') || (is_broad && (self.name == 'd' || self.blanks_line()))
    }
}

impl SedScript<'_> {
    pub fn prints_nothing(&self) -> bool {
        self.is_quiet && !self.commands.iter().any(SedCommand::prints)
    }

    /// Whether it is worth trying the script on a file.
    pub fn may_drop_lines(&self) -> bool {
        self.drops_broadly() || self.commands.iter().any(|command| command.name == 'd')
    }

    fn drops_broadly(&self) -> bool {
        self.is_quiet || self.commands.iter().any(SedCommand::drops_broadly)
    }

    /// Whether little is left of the text, or of many lines in it that are not committed.
    /// `committed` gives `None` if git has them all. The answer is `None` if the script does more
    /// than choose lines and substitute.
    pub fn drops_most(&self, text: &str, committed: impl Fn() -> Option<String>) -> Option<bool> {
        let mut lines: Vec<_> = text.lines().collect();
        let mut kept = self.kept(&lines)?;
        [&mut lines, &mut kept].into_iter().for_each(|it| it.retain(|it| !it.trim().is_empty()));
        // A `d` says what it does, so it may take more.
        let is_little = |kept: usize, all| kept * if self.is_quiet { 2 } else { 10 } < all;
        if self.drops_broadly() && is_little(kept.len(), lines.len()) {
            return Some(true);
        }
        // Git is asked only if enough is dropped at all.
        let committed = (lines.len() >= kept.len() + MANY_LINES).then(committed).flatten();
        Some(committed.is_some_and(|committed| {
            let committed: HashSet<_> = committed.lines().collect();
            let [kept, all] =
                [kept, lines].map(|it| it.iter().filter(|it| !committed.contains(*it)).count());
            all >= kept + MANY_LINES && is_little(kept, all)
        }))
    }

    /// Patterns are tried on each line as it was before any substitution.
    fn kept<'l>(&self, lines: &[&'l str]) -> Option<Vec<&'l str>> {
        let steps = self.commands.iter().map(|command| self.compile(command));
        let (mut steps, mut kept) = (steps.collect::<Option<Vec<_>>>()?, Vec::new());
        for (index, mut line) in lines.iter().copied().enumerate() {
            let (mut is_dropped, mut quits) = (self.is_quiet, false);
            for step in &mut steps {
                if !step.is_for(line, index + 1, lines.len()) {
                    continue;
                }
                if step.command.blanks_line() {
                    line = "";
                }
                if step.command.prints() && step.pattern.as_ref().is_none_or(|it| it.is_match(line))
                {
                    kept.push(line);
                }
                is_dropped |= matches!(step.command.name, 'd' | 'Q');
                quits = matches!(step.command.name, 'q' | 'Q');
                if quits || step.command.name == 'd' {
                    break;
                }
            }
            kept.extend((!is_dropped).then_some(line));
            if quits {
                break;
            }
        }
        Some(kept)
    }

    fn compile<'c>(&self, command: &'c SedCommand<'c>) -> Option<Step<'c>> {
        let regex = |pattern: &str| {
            let is_plain =
                !pattern.is_empty() && !pattern.contains("\\n") && !pattern.contains("\\t");
            Regex::new(&translated(pattern, !self.is_extended).filter(|_| is_plain)?).ok()
        };
        let test = |address: &Address<'_>| match *address {
            Address::Line(0) | Address::Other => None,
            Address::Line(number) => Some(LineTest::Number(number)),
            Address::Last => Some(LineTest::Last),
            Address::Pattern(pattern) => regex(pattern).map(LineTest::Matches),
        };
        let pattern = match command.substitution {
            Some([_, _, flags]) if flags.contains(['i', 'I']) => return None,
            Some([pattern, ..]) if command.prints() => Some(regex(pattern)?),
            _ => None,
        };
        let tests = command.addresses.iter().map(test).collect::<Option<_>>()?;
        "pdqQsy".contains(command.name).then_some(Step { command, tests, pattern, in_range: false })
    }
}

enum LineTest {
    Number(usize),
    Last,
    Matches(Regex),
}

/// A command while the script runs.
struct Step<'c> {
    command: &'c SedCommand<'c>,
    tests: Vec<LineTest>,
    /// What a line must match for an `s` to print it.
    pattern: Option<Regex>,
    in_range: bool,
}

impl Step<'_> {
    fn is_for(&mut self, line: &str, number: usize, last: usize) -> bool {
        let holds = |test: &LineTest| match test {
            LineTest::Number(wanted) => number == *wanted,
            LineTest::Last => number == last,
            LineTest::Matches(pattern) => pattern.is_match(line),
        };
        let is_chosen = match self.tests.as_slice() {
            [_, end] if self.in_range => {
                self.in_range = !holds(end);
                true
            }
            [start, end] => {
                let is_past = matches!(end, LineTest::Number(end) if *end <= number);
                self.in_range = holds(start) && !is_past;
                holds(start)
            }
            tests => tests.iter().all(holds),
        };
        is_chosen != self.command.is_negated
    }
}

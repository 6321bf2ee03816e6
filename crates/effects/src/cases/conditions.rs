//! Whether a `[[case]]` in a program's description applies to a command.

use crate::analysis::Process;
use crate::catalogue::program::Case;
use crate::catalogue::{Args, Options, Program};
use crate::word;

/// A case that applies.
pub(super) struct CaseMatch<'w> {
    pub case: &'w Case,
    /// Without the operands that `command` used up, and without the command that it runs.
    pub args: Args<'w>,
    /// With all operands.
    pub whole: Args<'w>,
    /// The words after those that `command` matched.
    pub after_command: &'w [String],
    /// The command that `runs` selects.
    pub inner: &'w [String],
}

impl Program {
    pub(super) fn options(&self) -> Options<'_> {
        Options { values: &self.values, flags: &self.flags }
    }

    /// `outer` is the case that applies, whose options an `[[also]]` shares.
    pub(super) fn applying<'w>(
        &'w self,
        case: &'w Case,
        outer: Option<&'w Case>,
        parsed: &Args<'w>,
        process: &Process,
    ) -> Option<CaseMatch<'w>> {
        let own = |case: &'w Case| Options { values: &case.values, flags: &case.flags };
        let has_own_options = !case.values.is_empty() || !case.flags.is_empty();
        let reparsed = has_own_options.then(|| {
            let tables = [own(case), outer.map(own).unwrap_or_default(), self.options()];
            Args::parse_guessing(parsed.name, parsed.words, self.syntax, &tables, parsed.guess)
        });
        let used = self.command_length(case, reparsed.as_ref().unwrap_or(parsed))?;
        let mut args = reparsed.unwrap_or_else(|| parsed.clone());
        let whole = args.clone();
        let last_used = args.operands.drain(..used).next_back();
        let after_command = args.words.get(last_used.map_or(0, |place| place + 1)..)?;
        let inner_start = match case.runs.strip_prefix('$') {
            Some(number) => {
                args.operands.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
            }
            None if case.runs == "--" => Some(args.dashes? + 1),
            None => None,
        };
        let is_bare = args.operands.is_empty();
        let inner = inner_start.and_then(|start| args.words.get(start..)).unwrap_or_default();
        args.cut_at(inner_start.unwrap_or(args.words.len()));
        let holds = case.bare.is_none_or(|bare| bare == is_bare) && case.holds(&args, process);
        holds.then_some(CaseMatch { case, args, whole, after_command, inner })
    }

    /// How many operands the case's `command` matches.
    fn command_length(&self, case: &Case, args: &Args<'_>) -> Option<usize> {
        if case.command.is_empty() {
            return Some(0);
        }
        // No subcommand lies deeper, and `**` backtracks.
        let operands: Vec<&str> = args.operands().take(12).collect();
        case.command.iter().find_map(|pattern| self.matched_length(pattern.trim(), &operands))
    }

    fn matched_length(&self, pattern: &str, operands: &[&str]) -> Option<usize> {
        if pattern.is_empty() {
            return Some(0);
        }
        let (first, rest) = pattern.split_once(char::is_whitespace).unwrap_or((pattern, ""));
        let after = |skipped| {
            Some(skipped + self.matched_length(rest.trim_start(), operands.get(skipped..)?)?)
        };
        // Telling a group from a verb costs more than the rest of the pattern does, so it is last.
        let after_groups = |count| {
            after(count).filter(|_| operands.iter().take(count).all(|word| self.is_group(word)))
        };
        match first {
            "**" => (0..=operands.len()).find_map(after),
            "<groups>" => (0..=operands.len()).find_map(after_groups),
            "<group>" => after_groups(1),
            _ => {
                let operand = operands.first()?;
                first.split('|').any(|it| word::fits(it, operand)).then(|| after(1))?
            }
        }
    }
}

impl Args<'_> {
    /// Forgets the words from this place on, which belong to another command.
    pub(super) fn cut_at(&mut self, end: usize) {
        self.words = self.words.get(..end).unwrap_or(self.words);
        self.options.retain(|option| option.place < end);
        self.operands.retain(|place| *place < end);
    }
}

impl Case {
    fn holds(&self, args: &Args<'_>, process: &Process) -> bool {
        let is_set = |setting: &str| {
            let (name, pattern) = setting.split_once('=').unwrap_or((setting, "*"));
            process.variables.text(name).is_some_and(|value| word::fits(pattern, value))
        };
        let is_operand = |pattern| args.operands().any(|operand| word::fits(pattern, operand));
        let may_be_address = |operand: &str| {
            operand.contains("://") || operand.starts_with([word::UNKNOWN, word::SECRET])
        };
        self.with.split_whitespace().all(|option| args.has(option))
            && !args.has(&self.without)
            && (!self.address || args.operands().any(may_be_address))
            && (self.operand.is_empty() || self.operand.split_whitespace().any(is_operand))
            && (self.variable.is_empty() || self.variable.split([' ', '|']).any(is_set))
    }
}

//! The other ways to read a command that has options which its description does not list.
//!
//! In `tool --new x y`, the word `x` is an operand or the value of `--new`. It is first read as an
//! operand. Where the other reading leads to another case, file or command, its effects are added.

use std::cmp::Ordering;
use std::ptr;

use super::conditions::CaseMatch;
use crate::analysis::{Analysis, AnalysisMode, Process};
use crate::catalogue::program::Case;
use crate::catalogue::{Args, Guess, Program};
use crate::stream::Stream;
use crate::{Effect, EffectKind};

/// How many options in doubt are each tried apart from the others.
const MAX_SINGLED_OUT: usize = 6;
/// How many earlier effects a later one is compared with, to leave out repeats.
const MAX_COMPARED: usize = 64;
/// Handlers for which the last operand is the destination.
const COPIERS: [&str; 5] = ["cp", "mv", "ln", "rsync", "scp"];
/// Handlers for which the first operand decides what happens.
const DISPATCHERS: [&str; 9] =
    ["git", "python", "node", "php", "shell", "xargs", "redis", "package", "kubectl-get"];

impl Analysis<'_> {
    /// Records what the program does with these arguments, and gives its output.
    pub(crate) fn apply(
        &mut self,
        program: &Program,
        parsed: &Args<'_>,
        process: &Process,
    ) -> Stream {
        // Each case that applies holds its own copy of the options.
        if !self.has_room(8 * size_of_val(parsed.options.as_slice())) {
            return Stream::unknown();
        }
        // Each reading parses all the words again.
        let cost = parsed.options.len() * parsed.words.len() / 16;
        let others = if is_in_doubt(program, parsed) && self.spend(cost) {
            other_readings(program, parsed, process)
        } else {
            Vec::new()
        };
        if others.is_empty() {
            return self.apply_reading(program, parsed, process);
        }
        let (start, origin) = (self.effects.len(), self.origin.clone());
        let before = self.planned.view.clone();
        let mut output = self.apply_reading(program, parsed, process);
        for args in &others {
            let mut after = std::mem::replace(&mut self.planned.view, before.clone());
            let (own_start, may_fail) = (self.effects.len(), self.may_fail);
            // The reading is a guess, so code in it that cannot be read is no reason to ask.
            let mode = AnalysisMode { lenient: true, ..self.mode };
            let printed = self.at((*origin).clone(), |analysis| {
                let operands = std::iter::once(args.name).chain(args.operands());
                analysis.started(args.name, args.words, operands.map(str::to_owned).collect());
                analysis.in_mode(mode, |it| it.apply_reading(program, args, process))
            });
            if self.keep_if_new(start, own_start) {
                after.join(&self.planned.view);
            }
            (self.planned.view, self.may_fail) = (after, may_fail);
            output = if printed.holds_secret() { printed } else { output };
        }
        output
    }

    /// Keeps the effects from `own_start` on that those from `start` lack, unless they only start
    /// programs. Says whether it kept any.
    fn keep_if_new(&mut self, start: usize, own_start: usize) -> bool {
        let mut own = self.effects.split_off(own_start);
        let earlier = self.effects.iter().skip(start).take(MAX_COMPARED);
        own.retain(|effect| !earlier.clone().any(|other| is_repeat(effect, other)));
        let counts =
            |it: &Effect| !matches!(it.kind, EffectKind::Run(_) | EffectKind::Fetch { .. });
        let is_new = own.iter().any(counts) || self.has_given_up();
        self.effects.extend(own.into_iter().filter(|_| is_new));
        is_new
    }
}

/// An operation with a guessed target would escape the exception that names the real one.
fn is_repeat(effect: &Effect, other: &Effect) -> bool {
    match (&effect.kind, &other.kind) {
        (EffectKind::Operation(one), EffectKind::Operation(other)) => one.kind == other.kind,
        (one, other) => one == other,
    }
}

/// The cheap test that most commands end at.
fn is_in_doubt(program: &Program, parsed: &Args<'_>) -> bool {
    let goes_by_place = |case: &Case| {
        !case.command.is_empty() || case.bare.is_some() || picks(case).next().is_some()
    };
    let has_places = || {
        handler_pick(&program.handler).is_some()
            || program.case.iter().chain(&program.also).any(goes_by_place)
    };
    (parsed.options.iter().any(|option| option.in_doubt) && has_places())
        || (!program.inert.is_empty() && has_long_bundle(parsed) && parsed.has(&program.inert))
}

fn has_long_bundle(args: &Args<'_>) -> bool {
    args.words.iter().any(|word| word.len() > 5 && word.starts_with('-') && !word.starts_with("--"))
}

/// The selectors of a case whose meaning changes when an operand is taken away. From `$@`, that
/// would only take a file away.
fn picks(case: &Case) -> impl Iterator<Item = &str> {
    let selectors = case.selectors().flat_map(str::split_whitespace);
    let operands = selectors.filter_map(|it| it.strip_prefix('$'));
    let ranges = operands.filter_map(|it| it.split(['+', '~']).next());
    let commands = [&case.runs, &case.shell].into_iter().flat_map(|it| it.split_whitespace());
    let commands = commands.filter_map(|it| it.strip_prefix('$'));
    let single = ranges.filter(|it| *it != "@" && !it.contains(".."));
    single.chain(commands).chain(handler_pick(&case.handler))
}

fn handler_pick(handler: &str) -> Option<&'static str> {
    COPIERS.contains(&handler).then_some("-1").or(DISPATCHERS.contains(&handler).then_some("1"))
}

/// The place of the operand that a pick such as `2` or `-1` selects, or that starts a range.
fn place_of(pick: &str, args: &Args<'_>) -> Option<usize> {
    match pick.trim_end_matches('.').parse::<isize>().unwrap_or(1) {
        ..0 => args.operands.last().copied(),
        number => args.operands.get(number.unsigned_abs().saturating_sub(1)).copied(),
    }
}

/// The readings that differ from the first in what they lead to. With many options in doubt, only
/// these are tried: all take a value, all but one do, and one does.
#[inline(never)]
fn other_readings<'w>(program: &'w Program, parsed: &Args<'w>, process: &Process) -> Vec<Args<'w>> {
    let read = |guess| {
        let tables = [program.options()];
        let args = Args::parse_guessing(parsed.name, parsed.words, program.syntax, &tables, guess);
        Reading::new(program, args, process)
    };
    let first = Reading::new(program, parsed.clone(), process);
    let mut readings = Vec::new();
    if first.is_inert {
        readings.push(read(Guess::Attached));
    } else if first.doubts().next().is_some() {
        let all = read(Guess::Values { except: None });
        if first.doubts().chain(all.doubts()).any(|it| Some(it) != first.doubts().next()) {
            readings.extend(first.doubts().map(|place| read(Guess::Value(place))));
            readings.extend(all.doubts().map(|it| read(Guess::Values { except: Some(it) })));
        }
        readings.insert(0, all);
    }
    readings.retain(|it| !it.is_inert && (first.is_inert || it.is_plausible(&first, program)));
    let mut seen = Vec::from_iter((!first.is_inert).then(|| first.outcome(program)));
    readings.retain(|reading| {
        let outcome = reading.outcome(program);
        !seen.contains(&outcome) && {
            seen.push(outcome);
            true
        }
    });
    readings.into_iter().map(|reading| reading.parsed).collect()
}

struct Reading<'w> {
    parsed: Args<'w>,
    /// Parsed with the options of the case, and without the command that it runs.
    own: Args<'w>,
    chosen: Option<CaseMatch<'w>>,
    also: Vec<CaseMatch<'w>>,
    is_inert: bool,
}

/// A case that applies, and the places of the words that it picks.
type Outcome = (*const Case, Vec<Option<usize>>);

impl<'w> Reading<'w> {
    fn new(program: &'w Program, parsed: Args<'w>, process: &Process) -> Self {
        let chosen =
            program.case.iter().find_map(|it| program.applying(it, None, &parsed, process));
        let mut own = chosen.as_ref().map_or(&parsed, |chosen| &chosen.whole).clone();
        own.cut_at(chosen.as_ref().map_or(&parsed, |chosen| &chosen.args).words.len());
        let outer = chosen.as_ref().map(|chosen| chosen.case);
        let also = program.also.iter().filter_map(|it| program.applying(it, outer, &own, process));
        let is_inert = own.has("--help") || own.has(&program.inert);
        Self { also: also.collect(), parsed, own, chosen, is_inert }
    }

    /// The places of the options in doubt.
    fn doubts(&self) -> impl Iterator<Item = usize> {
        let doubts = self.own.options.iter().filter(|option| option.in_doubt);
        doubts.map(|option| option.place).take(MAX_SINGLED_OUT)
    }

    /// The place after the last word that `command` matched.
    fn command_end(&self) -> usize {
        self.chosen.as_ref().map_or(0, |it| self.parsed.words.len() - it.after_command.len())
    }

    /// Most options in doubt are flags. Taking the next word away then leaves a command that the
    /// program would refuse, which must not count for fitting a last case that asks about anything.
    fn is_plausible(&self, first: &Self, program: &Program) -> bool {
        let (end, first_end) = (self.command_end(), first.command_end());
        let mut command = first.own.operands.iter().filter(|place| **place < first_end);
        let taken = command.find(|place| !self.own.operands.contains(place));
        match (end.cmp(&first_end), taken) {
            (Ordering::Greater, _) | (Ordering::Equal, Some(_)) => true,
            // What looked like a subcommand is a value, and the real verb is another word.
            (Ordering::Less, Some(&taken)) => {
                self.parsed.words.get(taken).is_some_and(|word| !word.contains(['/', ':', '.']))
                    && self.own.operands().take(4).any(|word| program.is_changing_verb(word))
            }
            (Ordering::Less, None) => false,
            // With no operand left, a default would count that the command does not ask for.
            (Ordering::Equal, None) => {
                let case =
                    |reading: &Self| reading.chosen.as_ref().map(|it| ptr::from_ref(it.case));
                let is_other =
                    |it: &CaseMatch<'_>| case(self) != case(first) && it.case.task.is_none();
                self.chosen.as_ref().is_some_and(|it| is_other(it) || !it.inner.is_empty())
                    || self.own.operands.last().is_some_and(|last| *last >= end)
                    || self.own.options.len() > first.own.options.len()
            }
        }
    }

    fn outcome(&self, program: &Program) -> Vec<Outcome> {
        let of_case = |CaseMatch { case, args, inner, .. }: &CaseMatch<'_>| {
            let places = picks(case).map(|pick| place_of(pick, args));
            (ptr::from_ref(*case), places.chain([Some(inner.len())]).collect())
        };
        let of_handler = handler_pick(&program.handler)
            .map(|pick| (ptr::null(), vec![place_of(pick, &self.own)]));
        self.chosen.iter().chain(&self.also).map(of_case).chain(of_handler).collect()
    }
}

//! Entries of a policy file that are valid and can never decide a call.

use jiff::Timestamp;
use serde::Serialize;
use vetogate_effects::OperationKind;
use vetogate_effects::word::fits;

use crate::changes::{exception_covers, quorum_covers, rule_covers};
use crate::file::TOOL_RULE_PREFIX;
use crate::matching::branch;
use crate::matching::command::display;
use crate::policy::{Exception, Layer, Rule};
use crate::sections::preset::is_about_sending;
use crate::table::{BETWEEN_WORDS, RuleField, TableRow};
use crate::{Policy, PolicyScope, Zone};

/// The names of tools that start no command.
const FILE_TOOLS: [&str; 5] = ["Read", "Grep", "Write", "Edit", "WebFetch"];

/// What can be wrong with a rule, ours or a host's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    Shadowed,
    MatchesNothing,
    BeatenAllow,
    BlanketAllow,
    Escapable,
    NoEffect,
    DroppedFile,
    HookDoesNotBlock,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FlawLocation {
    /// Counted from 0, in the order of the file.
    Rule(usize),
    Exception(usize),
    /// Where this text stands.
    Text(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Flaw {
    pub entry: FlawLocation,
    pub fault: Fault,
    pub problem: String,
    pub remedy: String,
}

impl Policy {
    pub fn flaws(&self, scope: PolicyScope, now: Timestamp) -> Vec<Flaw> {
        let layer = self.layer(scope);
        let rules = layer.rules.iter().enumerate();
        let exceptions = layer.exceptions.iter().enumerate();
        let zones = [Zone::Red, Zone::Authority, Zone::Private, Zone::Public];
        let zones = zones.map(|zone| self.zone(zone, scope)).into_iter();
        let paths = layer.rules.iter().map(|rule| rule.patterns(RuleField::Path).collect());
        let mut flaws: Vec<_> = zones.chain(paths).flat_map(|it| idle_negations(&it)).collect();
        for (index, rule) in rules {
            if rule.text(RuleField::Id).starts_with(TOOL_RULE_PREFIX) {
                flaws.extend(beaten_safe_commands(layer, &rule));
            } else {
                flaws.extend(unmatchable(index, &rule).or_else(|| shadowed(layer, index, &rule)));
            }
        }
        flaws.extend(idle_exclusions(layer));
        flaws.extend(exceptions.filter_map(|(index, it)| idle_exception(layer, index, &it, now)));
        flaws
    }
}

fn flaw(entry: FlawLocation, fault: Fault, problem: String, remedy: &str) -> Flaw {
    Flaw { entry, fault, problem, remedy: remedy.to_owned() }
}

fn unmatchable(index: usize, rule: &Rule<'_>) -> Option<Flaw> {
    let is_miscased = |tool: &str| {
        let mut known = FILE_TOOLS.into_iter().chain(["Bash", "Agent"]);
        known.any(|name| name != tool && name.eq_ignore_ascii_case(tool))
    };
    // Anywhere else a colon is legitimate, as in `rake db:*`.
    let has_colon_star = |pattern: &str| {
        let words: Vec<_> = pattern.split(BETWEEN_WORDS).collect();
        pattern.ends_with(":*") && matches!(words.as_slice(), [_] | ["git", _])
    };
    let tools = || rule.patterns(RuleField::Tool);
    let (cause, remedy) = if let Some(tool) = tools().find(|it| it.contains('(') || is_miscased(it))
    {
        (
            format!("no tool is named `{tool}`"),
            "Write the name alone, with its capitals, such as `Bash`.",
        )
    } else if let Some(pattern) = rule.patterns(RuleField::Command).find(|it| has_colon_star(it)) {
        (
            format!("the colon in `{}` is taken literally", display(pattern)),
            "Leave out `:*`: a pattern names the leading words.",
        )
    } else if rule.has(RuleField::Command)
        && !rule.allows(RuleField::Tool, |it| !FILE_TOOLS.contains(&it))
    {
        ("its tool starts no command".to_owned(), "Remove `tool` or `command`.")
    } else {
        return None;
    };
    let problem = format!("The rule `{}` cannot match: {cause}.", rule.text(RuleField::Id));
    Some(flaw(FlawLocation::Rule(index), Fault::MatchesNothing, problem, remedy))
}

fn shadowed(layer: &Layer, index: usize, rule: &Rule<'_>) -> Option<Flaw> {
    // Of two equivalent entries, the later one is reported as redundant.
    let (_, wide) = layer.rules.iter().enumerate().find(|(other, wide)| {
        always_covers(layer, wide, rule) && (*other < index || !covers(rule, wide))
    })?;
    let (id, wide) = (rule.text(RuleField::Id), wide.text(RuleField::Id));
    let problem =
        format!("The rule `{id}` adds nothing: `{wide}` stops the same calls, at least as firmly.");
    let remedy =
        "Remove it, or narrow the other rule. The strictest verdict wins, whatever the order.";
    Some(flaw(FlawLocation::Rule(index), Fault::Shadowed, problem, remedy))
}

fn always_covers(layer: &Layer, wide: &Rule<'_>, narrow: &Rule<'_>) -> bool {
    let id = wide.text(RuleField::Id);
    id != narrow.text(RuleField::Id) && covers(wide, narrow) && layer.exceptions.find(id).is_none()
}

fn covers(wide: &Rule<'_>, narrow: &Rule<'_>) -> bool {
    let takes_in = |field, all: &str, some: &str| match field {
        RuleField::Command => leads(all, some),
        RuleField::Path => {
            all == some || (all.ends_with("/**") && fits(all, some) && holds(all, some))
        }
        _ => fits(all, some),
    };
    let field_covers = |&(field, _): &(RuleField, &str)| {
        wide.has(field) == narrow.has(field)
            && narrow
                .patterns(field)
                .all(|some| wide.allows(field, |all| takes_in(field, all, some)))
    };
    let has_exclusion =
        |rule: &Rule<'_>| RuleField::CONDITIONS.iter().any(|&(field, _)| rule.has_exclusion(field));
    let has_holes = wide.has(RuleField::SafeCommand)
        || wide.has(RuleField::OtherTool)
        || [wide, narrow].iter().any(|rule| has_exclusion(rule));
    rule_covers(wide, narrow)
        || (!has_holes
            && wide.head.verdict >= narrow.head.verdict
            && quorum_covers(wide.head.quorum, narrow.head.quorum)
            && RuleField::CONDITIONS.iter().all(field_covers))
}

/// Whether one command pattern is the start of another.
fn leads(start: &str, whole: &str) -> bool {
    let any_words = format!("{BETWEEN_WORDS}*");
    let rest = whole.strip_prefix(start.trim_end_matches(&any_words));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(BETWEEN_WORDS))
}

/// Whether a path pattern lies in the folder that another names.
fn holds(folder: &str, pattern: &str) -> bool {
    let folder = folder.trim_end_matches("/**").trim_matches('/');
    pattern.trim_start_matches('/').strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

fn idle_negations(patterns: &[&str]) -> Vec<Flaw> {
    let idle = |(index, pattern): (usize, &&str)| {
        let path = pattern.strip_prefix('!')?;
        let mut before = patterns.iter().take(index).filter(|it| !it.starts_with('!')).peekable();
        let (cause, remedy) = if before.peek().is_none() {
            ("no pattern stands before it".to_owned(), "Put it after the pattern that it narrows.")
        } else {
            let folder = before.find(|it| !it.ends_with("/**") && holds(it, path))?;
            (format!("`{folder}` matches its whole folder"), "End the folder's pattern in `/*`.")
        };
        let problem = format!("`{pattern}` takes nothing out: {cause}.");
        Some(flaw(
            FlawLocation::Text(path.trim_start_matches('/').to_owned()),
            Fault::NoEffect,
            problem,
            remedy,
        ))
    };
    patterns.iter().enumerate().filter_map(idle).collect()
}

/// The patterns with `!`, other than paths, that have nothing to exclude from.
fn idle_exclusions(layer: &Layer) -> Vec<Flaw> {
    fn alone<'a, Head>(row: &TableRow<'a, Head>) -> Vec<&'a str> {
        let fields = RuleField::CONDITIONS.map(|(field, _)| field).into_iter();
        let fields = fields.filter(|&it| it != RuleField::Path).chain([RuleField::SafeCommand]);
        let idle = fields.filter(|&field| row.wanted(field).next().is_none());
        idle.filter_map(|field| row.patterns(field).next()).collect()
    }
    let idle = |pattern: &str, cause: &str, remedy| {
        let pattern = display(pattern);
        let problem = format!("`{pattern}` takes nothing out: {cause}.");
        flaw(FlawLocation::Text(pattern), Fault::MatchesNothing, problem, remedy)
    };
    let of_rules = layer.rules.iter().flat_map(|it| alone(&it));
    let in_rows = of_rules.chain(layer.exceptions.iter().flat_map(|it| alone(&it)));
    let in_rows = in_rows.map(|it| idle(it, "its list matches nothing", "Add `*` to the list."));
    let (produce, fanout) = (&layer.sections.produce, &layer.sections.fanout);
    let plain =
        produce.commands.iter().chain(&produce.hosts).chain(fanout.expensive.iter().flatten());
    let plain = plain.filter(|it| it.starts_with('!'));
    let remedy = "Name only what is meant.";
    in_rows.chain(plain.map(|it| idle(it, "this list has no exclusions", remedy))).collect()
}

fn beaten_safe_commands(layer: &Layer, rule: &Rule<'_>) -> Vec<Flaw> {
    let beaten = |safe: &str| {
        let asks = |other: &Rule<'_>| {
            other.allows(RuleField::Tool, |tool| tool == rule.text(RuleField::Tool))
                && [RuleField::Effect, RuleField::Path, RuleField::Host, RuleField::SafeCommand]
                    .iter()
                    .all(|&it| !other.has(it))
                && !other.has_exclusion(RuleField::Command)
                && other.patterns(RuleField::Command).any(|it| leads(it, safe))
                && layer.exceptions.find(other.text(RuleField::Id)).is_none()
        };
        let (wide, safe) = (layer.rules.iter().find(asks)?.text(RuleField::Id), display(safe));
        let problem = format!("`{safe}` is listed as safe, but `{wide}` stops it.");
        let remedy = "Narrow that rule, or make an exception to it for this command.";
        Some(flaw(FlawLocation::Text(safe), Fault::BeatenAllow, problem, remedy))
    };
    rule.wanted(RuleField::SafeCommand).filter_map(beaten).collect()
}

fn misread_branch<'a>(exception: &Exception<'a>) -> Option<(&'a str, &'static str)> {
    let mut patterns = exception.patterns(RuleField::Branch);
    patterns.find_map(|it| Some((it, branch::fault(it.trim_start_matches('!'))?)))
}

fn idle_exception(
    layer: &Layer,
    index: usize,
    exception: &Exception<'_>,
    now: Timestamp,
) -> Option<Flaw> {
    let id = exception.text(RuleField::Id);
    let own = layer.rules.find(id);
    let is_push = [OperationKind::Push.id(), OperationKind::ForcePush.id()].contains(&id);
    let is_spare = |(other, wide): (usize, Exception<'_>)| {
        exception_covers(&wide, exception) && (other < index || !exception_covers(exception, &wide))
    };
    let still_stops =
        |rule: Rule<'_>| layer.rules.iter().find(|wide| always_covers(layer, wide, &rule));
    let (fault, cause, remedy) = if exception.head.is_some_and(|end| end <= now.as_second()) {
        (Fault::MatchesNothing, "has expired".to_owned(), "Remove it, or set a later `expires`.")
    } else if exception.has(RuleField::Branch) && own.is_none() && !is_push {
        (
            Fault::MatchesNothing,
            "names a branch, which only a push has".to_owned(),
            "Narrow it by `target` or `command`.",
        )
    } else if let Some((pattern, fault)) = misread_branch(exception) {
        (
            Fault::MatchesNothing,
            format!("does not do what it seems to: `{pattern}` {fault}"),
            "List each branch by its name, as in `[\"*\", \"!main\", \"!release/*\"]`.",
        )
    } else if exception.has(RuleField::Path) && is_about_sending(id) {
        (
            Fault::MatchesNothing,
            "names a path, and that rule is not about files".to_owned(),
            "Narrow it by `host`, `target` or `command`.",
        )
    } else if layer.exceptions.iter().enumerate().any(is_spare) {
        (
            Fault::Shadowed,
            "adds nothing to another one".to_owned(),
            "Remove it, or narrow the other exception.",
        )
    } else {
        let wide = own.and_then(still_stops)?.text(RuleField::Id);
        (
            Fault::BeatenAllow,
            format!("lets nothing through: `{wide}` stops the same calls"),
            "Make the exception to that rule too.",
        )
    };
    Some(flaw(
        FlawLocation::Exception(index),
        fault,
        format!("The exception to `{id}` {cause}."),
        remedy,
    ))
}

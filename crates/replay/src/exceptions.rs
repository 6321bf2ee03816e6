//! From the stops in the log to exceptions, as `vetogate allow` and `vetogate learn` offer them.
//!
//! The hook works out a stop's narrowest exceptions when it judges the call, and logs them, since
//! what a command does depends on the moment: its folder, its branch, the scripts that it runs.

use std::path::Path;

use anyhow::{Context, Result, bail};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use toml_edit::{Item, Table, Value};
use vetogate_authority::{Checkpoint, Log, LogEntry, LogStatus, Logged};
use vetogate_effects::{Call, OperationKind, word};
use vetogate_gate::{CallFacts, Purpose, evaluate};
use vetogate_hosts::Host;
use vetogate_policy::{ExceptionDraft, Lift, SHARED_BRANCHES, built_in_rules};
use vetogate_sys::System;

pub const LASTS: SignedDuration = SignedDuration::from_hours(90 * 24);

#[derive(Clone, Copy)]
pub enum WhichStop {
    Last,
    /// By its number in the log.
    Entry(u64),
    Request(u64),
}

/// A call that was stopped in the project at `root`.
pub fn find_stop(system: &System, root: &Path, which: WhichStop) -> Result<Logged> {
    let mut found = None;
    for logged in Log::new(system).entries()? {
        let logged = logged?;
        let is_here = is_stop(&logged.entry) && logged.entry.project.as_deref() == Some(root);
        let is_wanted = match which {
            WhichStop::Last => is_here,
            WhichStop::Entry(number) => logged.number == number,
            WhichStop::Request(number) => is_here && logged.entry.request == Some(number),
        };
        found = is_wanted.then_some(logged).or(found);
    }
    let stop = found.with_context(|| match which {
        WhichStop::Last => "no call has been stopped in this project".to_owned(),
        WhichStop::Entry(number) => format!("the log has no entry {number}"),
        WhichStop::Request(number) => format!("request {number} is about no call in this project"),
    })?;
    match &stop.entry.project {
        _ if !is_stop(&stop.entry) && stop.entry.exceptions.is_none() => {
            bail!("entry {} is no stopped call: `vetogate log` lists those", stop.number)
        }
        Some(project) if project == root => Ok(stop),
        Some(other) => bail!("that call was stopped in {}: run this there", other.display()),
        None => bail!("that call was stopped outside any project"),
    }
}

fn is_stop(entry: &LogEntry) -> bool {
    use LogStatus::{Asked, Denied, Waiting};
    entry.gate == Checkpoint::Hook
        && entry.rule.is_some()
        && matches!(entry.to, Asked | Denied | Waiting)
}

/// What lifts a logged stop. A command that an earlier version logged is judged again at `root`.
pub fn lift_of(entry: &LogEntry, root: &Path, facts: &CallFacts<'_>) -> Result<Lift> {
    if let Some(lift) = &entry.exceptions {
        return Ok(lift.clone());
    }
    let Some(command) = command_in(&entry.item) else {
        return Ok(Lift::not("the log does not say enough about it"));
    };
    Ok(evaluate(&Call::shell(command, root), None, facts, Purpose::Explain)?.lift())
}

/// The shell command in a log item such as `Bash: git push`.
pub(crate) fn command_in(item: &str) -> Option<&str> {
    let (tool, command) = item.split_once(": ")?;
    let mut all = Host::ALL.iter().map(|host| &host.protocol().tools);
    all.any(|tools| tools.shell == tool || tools.other_shells.contains(&tool)).then_some(command)
}

/// The draft with `*` for what differs from one such call to the next: the name of a topic branch
/// after its prefix, or the numbers of a pull request, an issue, a comment and a pipeline's run.
pub(crate) fn widened(draft: &ExceptionDraft) -> ExceptionDraft {
    use OperationKind::{Comment, EditPullRequest, Forge, Push};
    let mut wide = draft.clone();
    match kind_of(draft) {
        Some(Push) => {
            let prefix = draft.branch.as_deref().and_then(|it| it.split_once('/'));
            let topic = prefix.map(|(prefix, _)| format!("{prefix}/*"));
            let is_shared = |it: &String| SHARED_BRANCHES.iter().any(|own| word::fits(own, it));
            wide.branch = topic.filter(|it| !is_shared(&it.to_lowercase())).or(wide.branch);
        }
        kind if matches!(kind, Some(Comment | EditPullRequest | Forge))
            || draft.command.as_deref().is_some_and(repeats_or_cancels_run) =>
        {
            for pattern in [&mut wide.command, &mut wide.target].into_iter().flatten() {
                *pattern = Vec::from_iter(pattern.split(' ').map(without_numbers)).join(" ");
            }
        }
        _ => {}
    }
    wide
}

/// A run's number is new each time. That of a workflow, a release or a merge says what is done.
fn repeats_or_cancels_run(command: &str) -> bool {
    let is_endpoint = |it: &&str| {
        let last = it.rsplit('/').next().unwrap_or_default();
        it.contains("/actions/") && ["rerun", "rerun-failed-jobs", "cancel"].contains(&last)
    };
    match Vec::from_iter(command.split(' ')).as_slice() {
        ["gh", "run", "rerun" | "cancel", ..] | ["glab", "ci", "retry" | "cancel", ..] => true,
        ["gh", "api", rest @ ..] => rest.iter().any(is_endpoint),
        _ => false,
    }
}

/// A repository's name may be a number too, so in a path only those after a collection go.
fn without_numbers(word: &str) -> String {
    let parts = Vec::from_iter(word.split('/'));
    let is_id = |place: usize, part: &str| {
        let before = place.checked_sub(1).and_then(|it| parts.get(it));
        let is_listed =
            |it: &&str| ["pull", "pulls", "issues", "comments", "runs", "jobs"].contains(it);
        part.parse::<u64>().is_ok()
            && (parts.len() == 1 || (place > 3 && before.is_some_and(is_listed)))
    };
    let shown =
        parts.iter().enumerate().map(|(place, &it)| if is_id(place, it) { "*" } else { it });
    Vec::from_iter(shown).join("/")
}

pub(crate) fn kind_of(draft: &ExceptionDraft) -> Option<OperationKind> {
    OperationKind::ALL.iter().copied().find(|kind| kind.id() == draft.rule)
}

/// The draft as a table of the policy file, which holds up to the day of `end`.
pub fn exception_table(draft: &ExceptionDraft, end: Timestamp, why: &str) -> String {
    let day = end.to_zoned_datetime(TimeZone::UTC).date().to_string();
    let keys = [("rule", &*draft.rule)].into_iter().chain(draft.conditions());
    let keys = keys.map(|(key, value)| (key, value.into()));
    let keys = keys.chain(draft.exact.then(|| ("exact", true.into())));
    table("[[exception]]", keys.chain([("expires", day.into()), ("why", why.into())]))
}

/// A table of the policy file. Values are escaped, so none can add a key.
pub(crate) fn table<'a>(header: &str, keys: impl IntoIterator<Item = (&'a str, Value)>) -> String {
    let table = Table::from_iter(keys.into_iter().map(|(key, value)| (key, Item::Value(value))));
    format!("{header}\n{table}")
}

/// All that the draft lets through, as a sentence.
pub fn reach_of(draft: &ExceptionDraft) -> String {
    let ExceptionDraft { rule, tool, command, path, branch, host, target, exact } = draft;
    let does = match built_in_rules().find(|it| it.id == rule) {
        Some(rule) => rule.covers.to_owned(),
        None => format!("meets the rule {rule}"),
    };
    let is_bound = kind_of(draft).is_some_and(OperationKind::has_destination);
    let names = Vec::from_iter([target, host].into_iter().flatten().map(String::as_str));
    let limits = [
        path.as_ref().map(|it| format!("for {it} and anything in it")),
        branch.as_ref().map(|it| format!("for the branch {it}, whatever its commits")),
        match names.join(" at ") {
            _ if is_bound && host.is_some() => {
                Some(format!("to {}, from any repository", names.join(" at ")))
            }
            _ if kind_of(draft) == Some(OperationKind::SendSecret) => host
                .as_ref()
                .map(|host| format!("{} to {host}", target.as_deref().unwrap_or("any secret"))),
            place if !place.is_empty() => Some(format!("on {place}")),
            _ => is_bound.then(|| "in this project's own repository".to_owned()),
        },
        command.as_ref().map(|it| match exact {
            true => format!("by exactly `{it}` with any input, or by what that runs"),
            false => {
                format!("by `{it}` with any further arguments and input, or by what that runs")
            }
        }),
        tool.as_ref().map(|it| format!("by the tool {it}, whatever it is given")),
    ];
    format!("Any call that {does}: {}.", Vec::from_iter(limits.into_iter().flatten()).join(", "))
}

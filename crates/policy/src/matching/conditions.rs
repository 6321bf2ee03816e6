//! The conditions of rules and exceptions, tested against one effect.

use vetogate_effects::word::{self, fits};
use vetogate_effects::{
    Call, Content, Effect, EffectKind, Operation, OperationKind, Origin, Run, ToolInput,
};
use vetogate_text::listed;

use super::command::{exactly_is, may_be, may_fit, surely_is};
use super::{branch, path};
use crate::layout::Located;
use crate::policy::{Exception, Rule};
use crate::table::RuleField;

/// Programs that start a command as it is written, on this machine.
const LAUNCHERS: &str = "bash bun bundle bunx command exec just make nice node nohup npm npx php \
    pnpm poetry python python3 sh task time timeout uv yarn zsh";
/// Programs that start a command on another machine.
const CONNECTORS: &str = "autossh heroku kubecolor kubectl mosh oc ssh tailscale";

/// What an effect does to one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileAccess {
    Read,
    Write,
    Delete,
    Commit,
}

/// One thing that a rule can object to.
#[derive(Clone, Copy)]
pub(crate) struct RuleSubject<'a> {
    pub call: &'a Call,
    /// Every command that the call starts, sorted by its number.
    pub runs: &'a [(&'a Origin, &'a Run)],
    /// `None` for the call as a whole.
    pub effect: Option<&'a Effect>,
    pub file: Option<(&'a Located, FileAccess)>,
    pub is_folder: bool,
}

/// The effects that have a path.
pub(crate) const FILE_EFFECTS: [&str; 5] = ["read", "write", "delete", "commit", "discard"];

/// The values that the `effect` key takes.
pub(crate) fn effect_names<'a>() -> impl Iterator<Item = &'a str> {
    let kinds = OperationKind::ALL.iter().flat_map(|kind| [kind.class(), kind.id()]);
    FILE_EFFECTS.into_iter().chain(["fetch", "run"]).chain(kinds)
}

/// Whether the rule, whose tool has been tested already, may apply.
pub(crate) fn rule_holds(rule: &Rule<'_>, subject: &RuleSubject<'_>) -> bool {
    let is_safe = |run: &Run| {
        let every = rule.text(RuleField::Command) == "*";
        let (surely, may) = (|it: &str| surely_is(it, run), |it: &str| may_be(it, run));
        (every && !run.direct)
            || (rule.has(RuleField::SafeCommand)
                && rule.admits(RuleField::SafeCommand, surely, may))
    };
    let is_named = |run: &Run| {
        let may = |it: &str| (!run.inert || run.by_path || it == "*") && may_be(it, run);
        rule.admits(RuleField::Command, may, |it| surely_is(it, run))
    };
    let is_command = || match subject.kind() {
        Some(EffectKind::Run(run)) => is_named(run) && !is_safe(run),
        _ => subject.commands(false).any(is_named),
    };
    let is_host = |host: String| {
        let surely = |it: &str| is_certain(&host) && fits(it, &host);
        rule.admits(RuleField::Host, |it| may_fit(it, &host), surely)
    };
    rule.allows(RuleField::Effect, |name| subject.is_effect(name))
        && (!rule.has(RuleField::Host) || subject.host().is_some_and(is_host))
        && (!rule.has(RuleField::Path) || subject.is_at(rule.patterns(RuleField::Path)))
        && (!rule.has(RuleField::Command) || is_command())
}

/// The exception's conditions that do not hold for certain.
pub(crate) fn unmet_conditions(
    exception: &Exception<'_>,
    subject: &RuleSubject<'_>,
) -> impl Iterator<Item = RuleField> + use<> {
    let is = |field, value: Option<&str>| {
        let admits = |value: &str| {
            // `Main` is `main` to a disk or a forge that ignores case.
            let may = |it: &str| {
                !is_certain(value)
                    || (field == RuleField::Branch && branch::fault(it).is_some())
                    || fits(&it.to_lowercase(), &value.to_lowercase())
            };
            word::is_known(value) && exception.admits(field, |it| fits(it, value), may)
        };
        !exception.has(field) || value.is_some_and(admits)
    };
    let operation = subject.operation();
    // A part of a path that is not known may be `..`.
    let is_placed = subject.file.is_some_and(|(file, _)| !file.comparable.contains(word::UNKNOWN));
    let is_tool = |tool: &str| tool_fits(tool, subject.call);
    let is_exact = exception.has(RuleField::Exact);
    // Where a push or a pull request may go is settled by its remote.
    let is_aimed_elsewhere = !exception.is_bound()
        && ((!exception.has(RuleField::Host) && subject.host().is_some_and(|it| !it.is_empty()))
            || (!exception.has(RuleField::Target)
                && operation.is_some_and(|it| it.target.is_some())));
    let is_command = |pattern: &str| match is_exact {
        true => subject.plain_commands().any(|run| exactly_is(pattern, run)),
        false => subject.commands(true).any(|run| surely_is(pattern, run)),
    };
    let is_here = exception.wanted(RuleField::Host).any(|it| it == "localhost")
        && subject.is_local_database();
    let may_be_command = |pattern: &str| subject.commands(true).any(|run| may_be(pattern, run));
    let is_there = || is_placed && subject.is_at(exception.patterns(RuleField::Path));
    let conditions = [
        (RuleField::Tool, exception.admits(RuleField::Tool, is_tool, is_tool)),
        (RuleField::Exact, !(is_exact && is_aimed_elsewhere)),
        (RuleField::Host, is_here || is(RuleField::Host, subject.host().as_deref())),
        (RuleField::Branch, is(RuleField::Branch, operation.and_then(|it| it.branch.as_deref()))),
        (RuleField::Target, is(RuleField::Target, operation.and_then(|it| it.target.as_deref()))),
        (RuleField::Path, !exception.has(RuleField::Path) || is_there()),
        (RuleField::Command, exception.admits(RuleField::Command, is_command, may_be_command)),
    ];
    conditions.into_iter().filter_map(|(field, holds)| (!holds).then_some(field))
}

/// A host or a target shows its holes as an ellipsis.
fn is_certain(name: &str) -> bool {
    word::is_known(name) && !name.contains('…')
}

/// Matches the host's name for the tool, and Claude Code's name for the same job, so that one
/// policy works on every host.
pub(crate) fn tool_fits(pattern: &str, call: &Call) -> bool {
    let common: &[&str] = match &call.tool_input {
        ToolInput::Shell { .. } => &["Bash"],
        ToolInput::Read { .. } => &["Read"],
        ToolInput::Search { .. } => &["Grep"],
        ToolInput::Write { content: Content::Whole(_), .. } => &["Write"],
        ToolInput::Write { .. } => &["Edit"],
        ToolInput::ApplyPatch { .. } => &["Edit", "Write"],
        ToolInput::Fetch { .. } => &["WebFetch"],
        ToolInput::StartAgent(_) => &["Agent"],
        _ => &[],
    };
    // Codex turns each hyphen in the name of an MCP server or tool into an underscore.
    let fits_without_hyphens = || {
        call.tool.starts_with("mcp__")
            && pattern.contains('-')
            && fits(&pattern.replace('-', "_"), &call.tool)
    };
    fits(pattern, &call.tool) || common.contains(&pattern) || fits_without_hyphens()
}

impl<'a> RuleSubject<'a> {
    fn kind(&self) -> Option<&'a EffectKind> {
        self.effect.map(|effect| &effect.kind)
    }

    pub fn operation(&self) -> Option<&'a Operation> {
        match self.kind()? {
            EffectKind::Operation(operation) => Some(operation),
            _ => None,
        }
    }

    pub fn host(&self) -> Option<String> {
        let host = match self.kind()? {
            EffectKind::Fetch { host } => host,
            _ => self.operation()?.host.as_ref()?,
        };
        Some(host.trim_end_matches('.').to_lowercase())
    }

    /// The commands on the way to the effect that reach another machine.
    pub fn connections(&self) -> impl Iterator<Item = &'a Run> {
        self.commands(true).filter(|run| run.words.first().is_some_and(|it| listed(CONNECTORS, it)))
    }

    fn is_local_database(&self) -> bool {
        self.operation().is_some_and(|it| it.kind == OperationKind::Database && it.host.is_none())
            && self.connections().next().is_none()
    }

    /// The commands that lead to the effect, for as long as their own words say where they act: up
    /// to a variable, or to a wrapper that may set one, such as `doppler run`.
    pub fn plain_commands(&self) -> impl Iterator<Item = &'a Run> {
        let is_remote = self.operation().is_some_and(|it| it.kind == OperationKind::RemoteChange);
        let mut is_plain = true;
        self.commands(true).take_while(move |run| {
            let passes_on = match run.words.as_slice() {
                [name, rest @ ..] if name == "ssh" => {
                    is_remote && !rest.iter().any(|it| it.starts_with('-'))
                }
                [name, rest @ ..] => {
                    let may_set = |it: &String| {
                        if it.starts_with('-') { it.contains("env") } else { it.contains('=') }
                    };
                    (run.by_path || listed(LAUNCHERS, name)) && !rest.iter().any(may_set)
                }
                [] => false,
            };
            std::mem::replace(&mut is_plain, passes_on) && !run.has_variables
        })
    }

    fn is_effect(&self, name: &str) -> bool {
        match (self.kind(), self.file.map(|(_, access)| access)) {
            (Some(EffectKind::Discard(_)), _) => ["discard", "delete", "write"].contains(&name),
            (Some(EffectKind::Read(_) | EffectKind::Search(_)), _) => name == "read",
            (_, Some(FileAccess::Write)) => name == "write",
            (_, Some(FileAccess::Delete)) => name == "write" || name == "delete",
            (_, Some(FileAccess::Commit)) => name == "commit",
            (Some(EffectKind::Run(_)), _) => name == "run",
            (Some(EffectKind::Fetch { .. }), _) => name == "fetch",
            _ => self.operation().is_some_and(|operation| operation.kind.is_called(name)),
        }
    }

    fn is_at<'p>(&self, patterns: impl Iterator<Item = &'p str> + Clone) -> bool {
        self.file.is_some_and(|(file, _)| path::matches(patterns, file, self.is_folder))
    }

    /// The commands that lead to the effect. `strictly` leaves out one that only surrounds it,
    /// as `echo` does in `echo $(git push)`.
    pub fn commands(&self, strictly: bool) -> impl Iterator<Item = &'a Run> {
        let origin = self.effect.map(|effect| &*effect.origin);
        let runs = self.runs;
        let numbered = move |number: Option<&usize>| {
            let first = runs.partition_point(|(start, _)| start.commands.last() < number);
            let end = runs.partition_point(|(start, _)| start.commands.last() <= number);
            runs.get(first..end).unwrap_or_default()
        };
        let numbers = origin.into_iter().flat_map(|origin| origin.commands.iter());
        numbers.map(Some).chain([None]).flat_map(numbered).filter_map(move |&(start, run)| {
            let origin = origin?;
            let surrounds =
                start.span.start <= origin.span.start && origin.span.end <= start.span.end;
            let leads = start.span == origin.span && origin.via.starts_with(&start.via);
            (leads || (surrounds && !strictly && start.span != origin.span)).then_some(run)
        })
    }
}

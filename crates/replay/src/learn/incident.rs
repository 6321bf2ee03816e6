//! Drafts a rule against one call that should not have run, and a pin that tests the rule.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::value::to_raw_value;
use toml_edit::Value;
use vetogate_authority::{Acceptance, Log};
use vetogate_effects::{Call, Effect, EffectKind, Run};
use vetogate_gate::{CallFacts, Evaluation, Purpose, evaluate, item};
use vetogate_hosts::{Host, Tools};
use vetogate_policy::sections::preset::literal_pattern;
use vetogate_policy::{PolicyScope, Verdict, only_reads};
use vetogate_requests::Requests;
use vetogate_sign::Content;
use vetogate_sys::System;
use vetogate_text::mask;

use super::{SuggestedChange, Suggestion, command_in, pattern, slug, table};
use crate::past::CallSelection;
use crate::transcripts;

const SUBCOMMAND_WORDS: usize = 2;
/// A command does the same without these.
const INCIDENTAL: [&str; 8] =
    ["--", "--json", "-q", "--quiet", "--silent", "--verbose", "-y", "--yes"];

type Evaluate<'a> = &'a dyn Fn(&str) -> Option<Evaluation>;

pub struct WantedRule<'a> {
    pub verdict: Verdict,
    pub why: Option<&'a str>,
    /// The rule's command pattern, where the person gives it.
    pub pattern: Option<&'a str>,
}

/// The call that `from` names, as the log writes it: `Bash: git push`.
pub fn find(system: &System, root: &Path, from: &str) -> Result<String> {
    if let Ok(number) = from.parse() {
        let request = Requests::new(system).queue()?.get(number)?;
        let Content::Call { tool, input, directory, .. } = request.shown.content else {
            bail!("request {number} is not about a call");
        };
        return Ok(item(&Host::default().call(
            &tool,
            &to_raw_value(&input)?,
            directory.as_ref(),
        )?));
    }
    if let Some(number) = from.strip_prefix("log:").and_then(|it| it.parse::<u64>().ok()) {
        let logged = Log::new(system).entries()?.flatten().find(|it| it.number == number);
        return Ok(logged.with_context(|| format!("the log has no entry {number}"))?.entry.item);
    }
    let mut call_ids = transcripts::formats().flat_map(|(_, format)| format.call_ids);
    if call_ids.any(|start| from.starts_with(start)) && !from.contains([' ', '.']) {
        let mut found = None;
        CallSelection::within(system, root).each(|past| {
            found = past.call().filter(|_| past.id == from);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let missing = || format!("no transcript of this project holds the call {from}");
        return Ok(item(&found.with_context(missing)?));
    }
    Ok(if from.starts_with("mcp__") {
        format!("{from}: ")
    } else {
        format!("Bash: {}", from.trim())
    })
}

pub fn draft(
    system: &System,
    root: &Path,
    item: &str,
    wanted: &WantedRule<'_>,
) -> Result<Suggestion> {
    let item = mask(item);
    let (tool, subject) = item.split_once(": ").context("that is not a call")?;
    let is_among = |list: fn(&Tools) -> &[&str]| {
        Host::ALL.iter().any(|host| list(&host.protocol().tools).contains(&tool))
    };
    let command = match tool {
        _ if is_among(|tools| tools.readers) => {
            Some(format!("cat {}", shlex::try_quote(inside(root, subject)?)?))
        }
        _ if is_among(|tools| tools.writers) => {
            Some(format!("tee -a {}", shlex::try_quote(inside(root, subject)?)?))
        }
        _ => command_in(&item).map(str::to_owned),
    };
    let judge = |command: &str| {
        evaluate(&Call::shell(command, root), None, &CallFacts::new(system, None), Purpose::Explain)
    };
    let ruling = command.as_deref().map(judge).transpose()?.unwrap_or_default();
    let line = command_in(&item).filter(|_| wanted.pattern.is_none());
    if let Some(file) = line.and_then(|line| only_written(line, root, &ruling)) {
        return draft(system, root, &format!("Write: {file}"), wanted);
    }
    let call = match &command {
        Some(command) => ("command", Value::from(command)),
        None if tool.starts_with("mcp__") => ("tool", tool.into()),
        None => {
            bail!("no rule can be drafted from a call of {tool}: give a command that does the same")
        }
    };
    let why = wanted.why.unwrap_or("This once ran when it should not have.");
    let verdict = wanted.verdict.to_string();
    let pin = |rule: &str| {
        let keys = [
            call.clone(),
            ("verdict", (&verdict).into()),
            ("rule", rule.into()),
            ("why", why.into()),
        ];
        table("[[pin]]", keys)
    };
    let holds = |tables: &str| {
        let with = Acceptance::adding(system, root, tables)?;
        let (policy, programs) = (&with.current.policy, &with.current.programs);
        let pin = policy.pins(PolicyScope::Project).last().context("the draft has no pin")?;
        let is_pinned = pin.follows_from(with.in_force.pins(PolicyScope::Project));
        ensure!(!is_pinned, "it is pinned already that {pin}");
        Ok(pin.failure(policy, programs, system.now()).is_none())
    };

    let stop = ruling.judgement.findings.iter().find(|it| it.verdict >= wanted.verdict);
    if let Some(stop) = stop.filter(|_| wanted.pattern.is_none())
        && holds(&pin(&stop.rule))?
    {
        let because = format!("`{}` stops this today, so it needs only the pin.", stop.rule);
        return Ok(Suggestion {
            name: stop.rule.clone(),
            because,
            change: SuggestedChange::Policy(pin(&stop.rule)),
        });
    }
    let (aim, mut conditions) = match (wanted.pattern, command_in(&item), &command) {
        (Some(pattern), ..) => (pattern.to_owned(), vec![("command", Value::from(pattern))]),
        (_, Some(command), _) => {
            let pattern = pattern_to_stop(command, root, &ruling, &|it| judge(it).ok())?;
            (pattern.clone(), vec![("command", pattern.into())])
        }
        (_, _, Some(command)) => {
            let effect = if command.starts_with("cat ") { "read" } else { "write" };
            let path = literal_pattern(inside(root, subject)?);
            (format!("{effect} {path}"), vec![("effect", effect.into()), ("path", path.into())])
        }
        _ => (tool.to_owned(), vec![("tool", tool.into())]),
    };
    let accepted = Acceptance::unchanged(system, vetogate_authority::AcceptTarget::Project(root))?;
    let taken = accepted.sources.project.unwrap_or_default();
    let name = format!("no-{}", slug(&aim));
    let numbered = (2_u32..).map(|number| format!("{name}-{number}"));
    let mut names = [name.clone()].into_iter().chain(numbered);
    let name = names.find(|it| !taken.contains(&format!("\"{it}\""))).unwrap_or_default();
    conditions.insert(0, ("id", (&name).into()));
    conditions.extend([("verdict", (&verdict).into()), ("why", why.into())]);
    let tables = format!("{}\n{}", table("[[rule]]", conditions), pin(&name));
    ensure!(
        holds(&tables)?,
        "a rule for `{aim}` would not stop this call: give another with --match"
    );
    let because = "This call should have been stopped.".to_owned();
    Ok(Suggestion { name, because, change: SuggestedChange::Policy(tables) })
}

fn inside<'a>(root: &Path, path: &'a str) -> Result<&'a str> {
    let path = Path::new(path);
    let relative = path.strip_prefix(root).ok().or(path.is_relative().then_some(path));
    relative.and_then(Path::to_str).context("that file is outside this project")
}

/// The project's file that a line writes, if that is all it does: `echo` or `cat` is not to blame.
fn only_written<'a>(command: &str, root: &Path, ruling: &'a Evaluation) -> Option<&'a str> {
    let call = Call::shell(command, root);
    let mut changes =
        ruling.effects.iter().filter(|it| !only_reads(&call, std::slice::from_ref(it)));
    match (&changes.next()?.kind, changes.next()) {
        (EffectKind::Write { target, .. }, None) if target.is_exact() => {
            target.path.strip_prefix(root).ok()?.to_str()
        }
        _ => None,
    }
}

/// The pattern for the one command in the line that does more than read.
fn pattern_to_stop(
    command: &str,
    root: &Path,
    ruling: &Evaluation,
    judge: Evaluate<'_>,
) -> Result<String> {
    let direct = ruling.effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Run(run) if run.direct => Some((effect, run)),
        _ => None,
    });
    let wraps = |outer: &Effect| {
        let way = &outer.origin.commands;
        direct
            .clone()
            .any(|(it, _)| it.origin.commands.starts_with(way) && it.origin.commands != *way)
    };
    let mut runs: Vec<_> = direct.clone().filter(|(effect, _)| !wraps(effect)).collect();
    // After a runner, such as `npx` or `python`, comes what it runs.
    runs.reverse();
    runs.dedup_by(|(runner, _), (run, _)| runner.origin.commands == run.origin.commands);
    let call = Call::shell(command, root);
    let acts = |(effect, _): &(&Effect, &Run)| !only_reads(&call, std::slice::from_ref(effect));
    if runs.iter().any(acts) {
        runs.retain(acts);
    } else if ruling.effects.iter().any(|it| matches!(it.kind, EffectKind::Write { .. })) {
        bail!("no command here is to blame: write a rule with `effect = \"write\"` and the `path`");
    }
    let mut patterns: Vec<_> =
        runs.iter().filter_map(|(it, run)| leading(it, run, ruling, judge)).collect();
    patterns.sort();
    patterns.dedup();
    match patterns.as_slice() {
        [only] => Ok(only.clone()),
        [] => bail!("cannot tell which command to stop: name it with --match"),
        several => bail!("name the command to stop with --match: `{}`", several.join("`, `")),
    }
}

/// The program and its subcommand, with the switches unless it does as much without them. With no
/// subcommand, or on files, all of its words.
fn leading(effect: &Effect, run: &Run, ruling: &Evaluation, judge: Evaluate<'_>) -> Option<String> {
    let is_on_files = ruling.effects.iter().any(|other| {
        other.origin.commands == effect.origin.commands
            && matches!(
                other.kind,
                EffectKind::Read(_) | EffectKind::Write { .. } | EffectKind::Delete { .. }
            )
    });
    let is_name = |word: &&String| {
        word.starts_with(char::is_lowercase)
            && word.chars().all(|it| it.is_ascii_lowercase() || "-:_".contains(it))
    };
    let words = if run.operands.is_empty() { &run.words } else { &run.operands };
    match words.iter().skip(1).take(SUBCOMMAND_WORDS).take_while(is_name).count() {
        names if names == 0 || is_on_files => pattern(&run.words),
        names => {
            let bare = pattern(words.get(..=names)?)?;
            let done = operations(ruling);
            if !done.is_empty() && judge(&bare).is_some_and(|it| operations(&it) == done) {
                return Some(bare);
            }
            pattern(&[words.get(..=names)?, &switches(run)].concat())
        }
    }
}

fn operations(ruling: &Evaluation) -> BTreeSet<&'static str> {
    let ids = ruling.effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Operation(operation) => Some(operation.kind.id()),
        _ => None,
    });
    ids.collect()
}

/// The options without a value, where the program's are known: `--no-verify` is what was wrong with
/// that `git commit`.
fn switches(run: &Run) -> Vec<String> {
    let is_switch = |&(at, word): &(usize, &String)| {
        let is_value = |next: &String| !next.starts_with('-') && !run.operands.contains(next);
        word.starts_with('-')
            && !word.contains('=')
            && !INCIDENTAL.contains(&word.as_str())
            && !run.words.get(at + 1).is_some_and(is_value)
    };
    let words = run.words.iter().filter(|_| !run.operands.is_empty());
    words.enumerate().filter(is_switch).map(|(_, word)| word.clone()).collect()
}

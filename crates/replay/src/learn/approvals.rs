//! Drafts narrow exceptions for the calls that are always approved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use vetogate_authority::{LogStatus, Logged};
use vetogate_effects::{Call, Destination, Effect, EffectKind, OperationKind, word};
use vetogate_gate::{CallFacts, Purpose, evaluate};
use vetogate_policy::{Verdict, built_in_rules};
use vetogate_sys::{Clock, System};

use super::{SuggestedChange, Suggestion, command_in, pattern, slug, table};

const ENOUGH: u64 = 5;
const LASTS: SignedDuration = SignedDuration::from_hours(90 * 24);
/// No exception is drafted for these classes: they depend on the moment, or protect Vetogate itself.
const NEVER: [&str; 6] = ["secret", "discard", "settings", "guard", "unreadable", "privilege"];

#[derive(Default)]
pub struct ApprovalCounts {
    /// By rule and command.
    calls: BTreeMap<(String, String), Count>,
    /// The rules under which a signer has said no.
    refused: BTreeSet<String>,
}

#[derive(Default, Clone, Copy)]
struct Count {
    ran: u64,
    /// Asked at the host's prompt and never run. That counts as a no, which no host reports.
    unanswered: u64,
    last: Timestamp,
}

/// An exception's conditions, by their keys.
type ExceptionKeys = Vec<(&'static str, String)>;

impl ApprovalCounts {
    pub fn note(&mut self, Logged { time, entry, .. }: &Logged) {
        let Some(rule) = entry.rule.clone() else { return };
        if matches!(entry.to, LogStatus::SentBack | LogStatus::Killed | LogStatus::Revoked) {
            self.refused.insert(rule);
        } else if let (Some(command), LogStatus::Asked | LogStatus::Ran) =
            (command_in(&entry.item), entry.to)
        {
            let count = self.calls.entry((rule, command.to_owned())).or_default();
            if entry.to == LogStatus::Asked {
                count.unanswered += 1;
            } else {
                (count.ran, count.last) = (count.ran + 1, *time);
                count.unanswered =
                    count.unanswered.saturating_sub((entry.from == LogStatus::Asked).into());
            }
        }
    }

    pub fn drafts(mut self, system: &System, root: &Path) -> Result<Vec<Suggestion>> {
        let facts = CallFacts::new(system, None);
        let mut groups = BTreeMap::<(String, ExceptionKeys), Count>::new();
        self.calls.retain(|(id, _), _| !self.refused.contains(id));
        for ((id, command), count) in self.calls {
            let ruling = evaluate(&Call::shell(&command, root), None, &facts, Purpose::Explain)?;
            let asks = ruling.judgement.findings.iter().filter(|finding| {
                finding.rule == id && finding.verdict == Verdict::Ask && !finding.signature_only
            });
            let narrowed =
                asks.filter_map(|it| conditions(&id, &it.origin.commands, &ruling.effects));
            for conditions in narrowed {
                let all = groups.entry((id.clone(), conditions)).or_default();
                (all.ran, all.unanswered) =
                    (all.ran + count.ran, all.unanswered + count.unanswered);
                all.last = all.last.max(count.last);
            }
        }
        groups.retain(|_, count| count.ran >= ENOUGH && count.unanswered == 0);
        Ok(groups
            .into_iter()
            .filter_map(|((id, conditions), count)| draft(&id, conditions, count))
            .collect())
    }
}

/// The narrowest conditions that match one command. `way` locates it among the nested commands.
fn conditions(id: &str, way: &[usize], effects: &[Effect]) -> Option<ExceptionKeys> {
    let mut own = effects.iter().filter(|it| *it.origin.commands == *way).map(|it| &it.kind);
    let run = own.clone().find_map(|kind| match kind {
        EffectKind::Run(run) => Some(run),
        _ => None,
    })?;
    let operation = own.find_map(|kind| match kind {
        EffectKind::Operation(operation) if operation.kind.id() == id => Some(operation),
        _ => None,
    });
    let Some(operation) = operation else {
        let is_written = built_in_rules().all(|rule| rule.id != id);
        return Some(vec![("command", pattern(&run.words).filter(|_| is_written)?)]);
    };
    if NEVER.contains(&operation.kind.class()) || operation.kind == OperationKind::ForcePush {
        return None;
    }
    if operation.destination == Destination::InDoubt {
        return None;
    }
    // The options of these two say little: a title, or `-u`.
    let is_routine = matches!(operation.kind, OperationKind::Push | OperationKind::OpenPullRequest)
        && !run.operands.is_empty();
    let words = if is_routine { &run.operands } else { &run.words };
    let mut conditions = vec![("command", pattern(words)?)];
    for (key, value) in
        [("branch", &operation.branch), ("host", &operation.host), ("target", &operation.target)]
    {
        match value {
            Some(value) if !word::is_known(value) || value.contains('*') => return None,
            value => conditions.extend(value.clone().map(|value| (key, value))),
        }
    }
    (operation.kind != OperationKind::Push || operation.branch.is_some()).then_some(conditions)
}

fn draft(id: &str, conditions: ExceptionKeys, count: Count) -> Option<Suggestion> {
    let ends = count.last.checked_add(LASTS).ok().filter(|end| *end > Clock::real().now())?;
    let ends = ends.to_zoned_datetime(TimeZone::UTC).date().to_string();
    let (_, command) = conditions.first()?;
    let why = format!("Approved {} times, and never refused.", count.ran);
    let (name, because) = (format!("allow-{}", slug(command)), format!("`{command}` asks. {why}"));
    let keys = [vec![("rule", id.to_owned())], conditions, vec![("expires", ends), ("why", why)]];
    let keys = keys.concat().into_iter().map(|(key, value)| (key, value.into()));
    Some(Suggestion {
        name,
        because,
        change: SuggestedChange::Policy(table("[[exception]]", keys)),
    })
}

//! The narrowest exception that lifts one objection.
//!
//! It names the things acted on. It also names the command, unless those say all that happens.

use jiff::Timestamp;
use toml::Spanned;
use vetogate_effects::{Destination, EffectKind, Operation, OperationKind, Run, ToolInput, word};
use vetogate_text::{escape, mask, may_hold_password};

use crate::hit::Hit;
use crate::judge::Judge;
use crate::layout::Located;
use crate::matching::RuleSubject;
use crate::policy::Expiry;
use crate::relief::{ExceptionDraft, Lift, TOO_MANY};
use crate::sections::preset::literal_pattern;
use crate::syntax::patterns;
use crate::table::{BETWEEN_WORDS, RuleField, Table};
use crate::{Policy, PolicyScope, built_in, built_in_rules};

/// Removing a folder can raise an objection for each file in it.
const MOST_TRIED: usize = 64;
const MOST_PATTERN_BYTES: usize = 400;

const NOT_KNOWN: &str = "part of what it does is not known until it runs";
const WILDCARD: &str = "it holds a `*`, which a pattern would take for any text";
const UNWRITABLE: &str =
    "it holds a secret, an unprintable character or too much text for a policy";
const VARIABLES: &str = "it is run with variables, which an exception cannot name";
const PASSWORD: &str = "it may hold a password or another secret, which a policy must not";

type Drafted<T> = Result<T, &'static str>;

impl Judge<'_> {
    pub(crate) fn lift_of(&self, hit: &Hit<'_>, subject: &RuleSubject<'_>) -> Lift {
        self.narrowest(hit, subject).map_or_else(Lift::not, |draft| Lift::By([draft].into()))
    }

    fn narrowest(&self, hit: &Hit<'_>, subject: &RuleSubject<'_>) -> Drafted<ExceptionDraft> {
        let unread = [
            OperationKind::Unknown.id(),
            OperationKind::Unreadable.id(),
            built_in::UNKNOWN_PATH.id,
        ];
        let is_projects = self.policy.layer(PolicyScope::Project).rules.find(hit.rule).is_some();
        match () {
            () if self.objections > MOST_TRIED => return Err(TOO_MANY),
            () if unread.contains(&hit.rule) => return Err(NOT_KNOWN),
            () if hit.scope == Some(PolicyScope::User) => {
                return Err("the rule is in the user's policy, which a project cannot loosen");
            }
            () if !is_projects && built_in_rules().all(|it| it.id != hit.rule) => {
                return Err("none lifts that rule");
            }
            () => {}
        }
        let whole = self.draft(hit.rule, subject)?;
        // A host or a target frees such an exception from the project's own remote.
        let is_bound = subject
            .operation()
            .is_some_and(|it| it.kind.has_destination() && it.kind.id() == hit.rule);
        let hostless = ExceptionDraft { host: None, ..whole.clone() };
        let bound = [ExceptionDraft { target: None, ..hostless.clone() }, hostless];
        for draft in bound.into_iter().filter(|_| is_bound).chain([whole]) {
            let lifts = |table: Table<Expiry>| {
                table.iter().any(|it| self.lifts(PolicyScope::Project, &it, hit, subject))
            };
            if draft.compiled().is_some_and(lifts) {
                return Ok(draft);
            }
        }
        Err("no condition of an exception can name where it goes")
    }

    fn draft(&self, rule: &str, subject: &RuleSubject<'_>) -> Drafted<ExceptionDraft> {
        let (run, operation) = (subject.commands(true).last(), subject.operation());
        let name =
            |name: Option<&String>| name.map(|it| literal(it).map(str::to_owned)).transpose();
        let mut draft = ExceptionDraft { rule: rule.to_owned(), ..ExceptionDraft::default() };
        if let Some(operation) = operation {
            draft.branch = name(operation.branch.as_ref())?;
            draft.host = name(operation.host.as_ref().filter(|it| !it.is_empty()))?;
            draft.target = name(operation.target.as_ref())?;
        } else if let Some(EffectKind::Fetch { host }) = subject.effect.map(|it| &it.kind) {
            draft.host = name(Some(host))?;
        }
        let is_named = draft.host.is_some() || draft.target.is_some();
        match (subject.file, operation) {
            (Some((file, _)), _) => {
                draft.path = Some(self.path_pattern(file)?);
                draft.command =
                    run.map(|it| pattern(it, it.words.get(..1).unwrap_or_default())).transpose()?;
            }
            // A pattern for the command would take in further branches after its last word.
            (_, Some(Operation { push: Some(_), branch: None, .. })) => {
                return Err("it pushes no single branch that is known beforehand");
            }
            // The target of a push to an address is only its last name, which anyone can give theirs.
            (_, Some(Operation { push: Some(push), destination, .. })) => {
                if let (Destination::Named { .. }, Some(run)) = (destination, run) {
                    let words = ["git", "push", &push.remote].map(str::to_owned);
                    draft.command = Some(pattern(run, &words)?);
                }
                return Ok(draft);
            }
            (_, Some(Operation { kind: OperationKind::RemoteCommand, .. })) if is_named => {
                return Ok(draft);
            }
            // Its command holds the secret, so only the host and the variable can be named.
            (_, Some(Operation { kind: OperationKind::SendSecret, .. })) if is_named => {
                return Ok(draft);
            }
            _ => match run.map(|it| (it, forge_words(it, operation))) {
                Some((run, Some(words))) => draft.command = Some(pattern(run, words)?),
                Some(_) => {
                    let run = subject.plain_commands().last().ok_or(VARIABLES)?;
                    (draft.command, draft.exact) = (Some(pattern(run, &run.words)?), true);
                }
                None => {}
            },
        }
        if draft.command.is_none() || !matches!(self.call.tool_input, ToolInput::Shell { .. }) {
            draft.tool = Some(literal(&self.call.tool)?.to_owned());
        }
        Ok(draft)
    }

    fn path_pattern(&self, file: &Located) -> Drafted<String> {
        let in_home = file.path.strip_prefix(self.facts.home()).ok().map(|rest| ("~", rest));
        let (start, rest) =
            file.relative().map(|rest| ("", rest)).or(in_home).unwrap_or(("", &file.path));
        let rest = rest.to_str().filter(|it| file.path.is_absolute() && word::is_known(it));
        let pattern =
            start.to_owned() + &literal_pattern(rest.ok_or(NOT_KNOWN)?.trim_start_matches('/'));
        writable(&pattern).map(str::to_owned)
    }
}

/// The words that say what a command does on a forge. A title or a comment's text does not.
fn forge_words<'r>(run: &'r Run, operation: Option<&Operation>) -> Option<&'r [String]> {
    use OperationKind::{Comment, EditPullRequest, Forge, OpenPullRequest};
    let Some(Operation {
        kind: Comment | EditPullRequest | Forge | OpenPullRequest, target, ..
    }) = operation
    else {
        return None;
    };
    let count = match Vec::from_iter(run.operands.iter().take(3).map(String::as_str)).as_slice() {
        ["gh", "api", _] => {
            run.operands.iter().position(|it| Some(it) == target.as_ref()).map(|it| it + 1)
        }
        ["gh" | "glab", _, "create" | "new"] => Some(3),
        ["gh" | "glab", _, _] => Some(run.operands.len().min(4)),
        _ => None,
    };
    count.and_then(|count| run.operands.get(..count))
}

fn pattern(run: &Run, words: &[String]) -> Drafted<String> {
    if may_hold_password(&words.join(" ")) {
        return Err(PASSWORD);
    }
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_@%+=:,./-".contains(it);
    let quoted = words.iter().map(|word| match literal(word)? {
        word if !word.is_empty() && word.chars().all(is_plain) => Ok(word.to_owned()),
        word => Ok(format!("'{}'", word.replace('\'', r"'\''"))),
    });
    let folder = if run.by_path { "./" } else { "" };
    let pattern = folder.to_owned() + &quoted.collect::<Drafted<Vec<_>>>()?.join(" ");
    writable(&pattern).map(str::to_owned)
}

/// The text, if as a pattern it matches nothing but itself.
fn literal(text: &str) -> Drafted<&str> {
    match () {
        () if !word::is_known(text) || text.contains('…') => Err(NOT_KNOWN),
        () if text.contains('*') => Err(WILDCARD),
        () => writable(text),
    }
}

fn writable(text: &str) -> Drafted<&str> {
    let is_fit = text.len() <= MOST_PATTERN_BYTES && escape(text) == text && mask(text) == text;
    if is_fit { Ok(text) } else { Err(UNWRITABLE) }
}

impl ExceptionDraft {
    /// As the one row of a table. `None` if a policy file could not hold it.
    fn compiled(&self) -> Option<Table<Expiry>> {
        let mut fields = vec![(RuleField::Id, vec![self.rule.clone()])];
        for (key, pattern) in self.conditions() {
            let (field, _) = RuleField::CONDITIONS.into_iter().find(|(_, name)| *name == key)?;
            let stored = patterns::one(field, &Spanned::new(0..0, pattern.to_owned())).ok();
            fields.push((field, vec![stored.filter(|it| !it.starts_with('!'))?]));
        }
        fields.extend(self.exact.then(|| (RuleField::Exact, vec![true.to_string()])));
        let mut table = Table::default();
        table.push(None, &fields);
        Some(table)
    }
}

impl Policy {
    /// Whether an exception that is in force already lifts all that the draft would.
    pub fn covers(&self, draft: &ExceptionDraft, now: Timestamp) -> bool {
        let table = draft.compiled().unwrap_or_default();
        let Some(wanted) = table.iter().next() else { return false };
        let names_remote = draft.host.is_some() || draft.target.is_some();
        self.exceptions().any(|(_, own)| {
            let admits = |&(field, _): &(RuleField, &str)| {
                let value = wanted.text(field);
                let fits = |pattern: &str| match field {
                    RuleField::Path => pattern == value,
                    RuleField::Command if own.has(RuleField::Exact) => pattern == value,
                    RuleField::Command => {
                        word::fits(pattern, value)
                            || word::fits(&format!("{pattern}{BETWEEN_WORDS}*"), value)
                    }
                    _ => word::fits(pattern, value),
                };
                !own.has(field) || (wanted.has(field) && own.admits(field, fits, fits))
            };
            own.text(RuleField::Id) == draft.rule
                && own.head.is_none_or(|end| now.as_second() < end)
                && (!own.is_bound()
                    || !names_remote
                    || own.has(RuleField::Host)
                    || own.has(RuleField::Target))
                && !own.rules_out_aim_of(&wanted)
                && RuleField::CONDITIONS.iter().all(admits)
        })
    }
}

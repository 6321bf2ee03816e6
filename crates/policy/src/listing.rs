//! The parts of a policy in plain words, for a person who is about to accept it.

use jiff::Timestamp;
use serde::Serialize;
use vetogate_sign::PublicKey;

use crate::matching::command;
use crate::policy::{Exception, Rule};
use crate::table::{RuleField, TableRow};
use crate::{Policy, Quorum, Signer};

/// What a policy trusts or lets through.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct PolicyListing {
    pub signers: Vec<String>,
    pub exceptions: Vec<String>,
    /// The commands that it lists as safe or makes an exception for.
    pub commands: Vec<String>,
}

impl Policy {
    pub fn listing(&self) -> PolicyListing {
        let safe = self.rules().flat_map(|(_, rule)| rule.patterns(RuleField::SafeCommand));
        let excepted = self.exceptions().flat_map(|(_, row)| row.patterns(RuleField::Command));
        PolicyListing {
            signers: self.signers().map(signer).collect(),
            exceptions: self.exceptions().map(|(_, row)| exception(&row)).collect(),
            commands: safe.chain(excepted).map(command::display).collect(),
        }
    }
}

pub(crate) fn signer(signer: &Signer) -> String {
    let kinds: Vec<_> = signer.kinds.iter().map(ToString::to_string).collect();
    let kinds =
        if kinds.is_empty() { "every kind of request".to_owned() } else { kinds.join(", ") };
    // People compare fingerprints, and a passkey counts only on its own site.
    let key = match signer.key.parse::<PublicKey>() {
        Ok(key) => match key.as_passkey() {
            Some(passkey) => format!("{}, a passkey for {}", key.fingerprint(), passkey.origin()),
            None => key.fingerprint(),
        },
        Err(_) => signer.key.clone(),
    };
    format!("{}, for {kinds} ({key})", signer.name)
}

pub(crate) fn exception(exception: &Exception<'_>) -> String {
    format!("{} (\"{}\")", lifted(exception), exception.text(RuleField::Why))
}

pub(crate) fn lifted(exception: &Exception<'_>) -> String {
    let end = exception.head.and_then(|end| Timestamp::from_second(end).ok());
    let until = end.map(|end| format!(", until {end}")).unwrap_or_default();
    let is_own = exception.is_bound() && exception.unbinding_fields().next().is_none();
    let place = if is_own { " to the project's own remote" } else { "" };
    format!("`{}` for {}{place}{until}", exception.text(RuleField::Id), conditions(exception))
}

pub(crate) fn rule(rule: &Rule<'_>) -> String {
    let mut text =
        format!("`{}`: {} for {}", rule.text(RuleField::Id), rule.head.verdict, conditions(rule));
    for field in
        [RuleField::SafeCommand, RuleField::OtherTool].into_iter().filter(|&it| rule.has(it))
    {
        text += &format!(", except {}", quoted(rule.patterns(field)));
    }
    if rule.head.quorum != Quorum::ONE {
        text += &format!(", taking {}", rule.head.quorum);
    }
    text
}

fn conditions<Head>(row: &TableRow<'_, Head>) -> String {
    let set = RuleField::CONDITIONS.iter().filter(|(field, _)| row.has(*field));
    let parts: Vec<_> =
        set.map(|(field, key)| format!("{key} {}", quoted(row.patterns(*field)))).collect();
    if parts.is_empty() { "every call".to_owned() } else { parts.join(" and ") }
}

pub(crate) fn quoted<'a>(patterns: impl Iterator<Item = &'a str>) -> String {
    let each = patterns.map(|pattern| format!("`{}`", command::display(pattern)));
    each.collect::<Vec<_>>().join(", ")
}

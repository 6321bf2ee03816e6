//! What a change of policy loosens and tightens. What cannot be proved a tightening is a
//! loosening.

use std::time::Duration;

use jiff::SignedDuration;
use serde::Serialize;

use crate::listing::{self, quoted};
use crate::policy::{Exception, Rule, Zone};
use crate::table::{Field, Row};
use crate::{InboxUse, Policy, Quorum, Scope, Signer, sections};

const ZONES: [(&str, Zone); 4] = [
    ("red zone", Zone::Red),
    ("authority", Zone::Authority),
    ("private", Zone::Private),
    ("public", Zone::Public),
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Changes {
    pub loosens: Vec<String>,
    pub tightens: Vec<String>,
}

pub fn compare(old: &Policy, new: &Policy) -> Changes {
    let mut changes = Changes::default();
    for scope in Scope::BOTH {
        let mut own = Changes::default();
        for (name, zone) in ZONES {
            own.zone(name, &old.zone(zone, scope), &new.zone(zone, scope));
        }
        own.rules(old, new, scope);
        own.exceptions(old, new, scope);
        own.signers(old.signers_of(scope), new.signers_of(scope));
        let place = |text: String| match scope {
            Scope::User => format!("{text}, in the user's policy"),
            Scope::Project => text,
        };
        changes.loosens.extend(own.loosens.into_iter().map(place));
        changes.tightens.extend(own.tightens.into_iter().map(place));
    }
    changes.settings(old, new);
    sections::compare(old, new, &mut changes);
    crate::knock_on::compare(old, new, &mut changes);
    changes
}

impl Changes {
    pub(crate) fn add(&mut self, tightens: bool, text: String) {
        if tightens { &mut self.tightens } else { &mut self.loosens }.push(text);
    }

    pub(crate) fn zone(&mut self, name: &str, old: &[&str], new: &[&str]) {
        let before = self.loosens.len();
        for (from, to, is_added) in [(new, old, true), (old, new, false)] {
            for pattern in from.iter().filter(|pattern| !to.contains(pattern)) {
                let verb = if is_added { "adds" } else { "removes" };
                let tightens = is_added != pattern.starts_with('!');
                self.add(tightens, format!("{verb} the {name} pattern `{pattern}`"));
            }
        }
        if self.loosens.len() == before && !paths_cover(new, old) {
            let order = quoted(new.iter().copied());
            self.add(false, format!("puts the {name} patterns in another order: {order}"));
        }
    }

    fn rules(&mut self, old: &Policy, new: &Policy, scope: Scope) {
        let (old, new) = (&old.layer(scope).rules, &new.layer(scope).rules);
        for before in old.iter() {
            let Some(after) = new.find(before.text(Field::Id)) else {
                self.add(false, format!("removes the rule {}", listing::rule(&before)));
                continue;
            };
            let keeps = rule_covers(&after, &before);
            if !keeps || !rule_covers(&before, &after) {
                let (before, after) = (listing::rule(&before), listing::rule(&after));
                self.add(keeps, format!("changes the rule {before}; it becomes {after}"));
            }
        }
        for added in new.iter().filter(|rule| old.find(rule.text(Field::Id)).is_none()) {
            self.add(true, format!("adds the rule {}", listing::rule(&added)));
        }
    }

    fn exceptions(&mut self, old: &Policy, new: &Policy, scope: Scope) {
        let (old, new) = (&old.layer(scope).exceptions, &new.layer(scope).exceptions);
        for (from, to, is_removed) in [(new, old, false), (old, new, true)] {
            for row in from.iter().filter(|row| !to.iter().any(|it| exception_covers(&it, row))) {
                let verb = if is_removed { "removes or narrows the" } else { "makes an" };
                self.add(is_removed, format!("{verb} exception to {}", listing::exception(&row)));
            }
        }
    }

    /// Taking a signer away is no tightening: it can leave one person in charge, or nobody, and
    /// then a red zone only asks.
    fn signers(&mut self, old: &[Signer], new: &[Signer]) {
        for (from, to, verb) in [(new, old, "adds"), (old, new, "removes")] {
            for signer in from.iter().filter(|signer| !to.contains(signer)) {
                self.add(false, format!("{verb} the signer {}", listing::signer(signer)));
            }
        }
    }

    fn settings(&mut self, old: &Policy, new: &Policy) {
        let (before, after) = (old.zone_quorum(), new.zone_quorum());
        if before != after {
            let text = format!("makes a change in a zone take {after}, in place of {before}");
            self.add(quorum_covers(after, before), text);
        }
        let (before, after) = (old.approvals(), new.approvals());
        if before.inbox != after.inbox {
            let always = after.inbox == InboxUse::Always;
            let text = if always {
                "sends every question to the inbox, for a signature"
            } else {
                "lets the host's own prompt carry a question, unsigned"
            };
            self.add(always, text.to_owned());
        }
        // A time that the policy names holds for queued commands too, and needs no second line.
        let is_told = after.lasts > before.lasts || after.lasts_if_queued < before.lasts_if_queued;
        let queued = if is_told { before.lasts_if_queued } else { after.lasts_if_queued };
        let times = [
            ("the approval of a queued command last", before.lasts_if_queued, queued),
            ("a call wait for a decision", before.wait, after.wait),
            ("an approval last", before.lasts, after.lasts),
        ];
        for (what, before, after) in times.into_iter().filter(|(_, before, after)| before != after)
        {
            let show =
                |time: Duration| SignedDuration::try_from(time).unwrap_or(SignedDuration::MAX);
            let text = format!("lets {what} {:#}, in place of {:#}", show(after), show(before));
            self.add(after < before, text);
        }
    }
}

pub(crate) fn quorum_covers(wide: Quorum, narrow: Quorum) -> bool {
    wide.and(narrow) == wide
}

/// Whether `wide` stops every call that `narrow` stops, and as firmly.
pub(crate) fn rule_covers(wide: &Rule<'_>, narrow: &Rule<'_>) -> bool {
    // Without its other conditions a rule speaks of the whole call, and meets other exceptions.
    let same_kind = Field::CONDITIONS.iter().all(|&(it, _)| wide.has(it) == narrow.has(it));
    // `*` alone leaves out the commands of scripts, which a list that holds it does not.
    let keeps_scripts = wide.text(Field::Command) != "*" || narrow.text(Field::Command) == "*";
    same_kind
        && keeps_scripts
        && wide.head.verdict >= narrow.head.verdict
        && quorum_covers(wide.head.quorum, narrow.head.quorum)
        && conditions_cover(wide, narrow)
        && [Field::SafeCommand, Field::OtherTool].iter().all(|&it| includes(narrow, wide, it))
}

pub(crate) fn exception_covers(wide: &Exception<'_>, narrow: &Exception<'_>) -> bool {
    wide.text(Field::Id) == narrow.text(Field::Id)
        && wide.head.unwrap_or(i64::MAX) >= narrow.head.unwrap_or(i64::MAX)
        && conditions_cover(wide, narrow)
}

fn conditions_cover<Head>(wide: &Row<'_, Head>, narrow: &Row<'_, Head>) -> bool {
    Field::CONDITIONS.iter().filter(|(field, _)| wide.has(*field)).all(|&(field, _)| {
        let [all, some] = [wide, narrow].map(|row| row.patterns(field).collect::<Vec<_>>());
        narrow.has(field)
            && if field == Field::Path {
                paths_cover(&all, &some)
            } else {
                includes(wide, narrow, field)
            }
    })
}

fn includes<Head>(all: &Row<'_, Head>, some: &Row<'_, Head>, field: Field) -> bool {
    some.patterns(field).all(|pattern| all.patterns(field).any(|other| other == pattern))
}

/// Whether `wide` matches every path that `narrow` does: each pattern is still there, and no
/// negation follows it that did not before.
pub(crate) fn paths_cover(wide: &[&str], narrow: &[&str]) -> bool {
    fn negations_after<'a>(list: &[&'a str], pattern: &str) -> Option<Vec<&'a str>> {
        let last = list.iter().rposition(|other| *other == pattern)?;
        Some(list.iter().skip(last).copied().filter(|it| it.starts_with('!')).collect())
    }
    narrow.iter().filter(|pattern| !pattern.starts_with('!')).all(|pattern| {
        let before = negations_after(narrow, pattern).unwrap_or_default();
        negations_after(wide, pattern).is_some_and(|now| now.iter().all(|it| before.contains(it)))
    })
}

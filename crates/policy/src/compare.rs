//! What a change of policy loosens and tightens. What cannot be proved a tightening is a
//! loosening.

use std::time::Duration;

use jiff::SignedDuration;

use crate::changes::{PolicyChanges, exception_covers, quorum_covers, rule_covers};
use crate::policy::Zone;
use crate::table::RuleField;
use crate::{InboxUse, Policy, PolicyScope, Signer, listing, sections};

const ZONES: [(&str, Zone); 4] = [
    ("red zone", Zone::Red),
    ("authority", Zone::Authority),
    ("private", Zone::Private),
    ("public", Zone::Public),
];

pub fn compare(old: &Policy, new: &Policy) -> PolicyChanges {
    let mut changes = PolicyChanges::default();
    for scope in PolicyScope::BOTH {
        let mut own = PolicyChanges::default();
        for (name, zone) in ZONES {
            own.zone(name, &old.zone(zone, scope), &new.zone(zone, scope));
        }
        own.rules(old, new, scope);
        own.exceptions(old, new, scope);
        own.signers(old.signers_of(scope), new.signers_of(scope));
        let place = |text: String| match scope {
            PolicyScope::User => format!("{text}, in the user's policy"),
            PolicyScope::Project => text,
        };
        changes.loosens.extend(own.loosens.into_iter().map(place));
        changes.tightens.extend(own.tightens.into_iter().map(place));
    }
    changes.settings(old, new);
    sections::compare(old, new, &mut changes);
    crate::indirect_loosening::compare(old, new, &mut changes);
    changes
}

impl PolicyChanges {
    fn rules(&mut self, old: &Policy, new: &Policy, scope: PolicyScope) {
        let (old, new) = (&old.layer(scope).rules, &new.layer(scope).rules);
        for before in old.iter() {
            let Some(after) = new.find(before.text(RuleField::Id)) else {
                self.add(false, format!("removes the rule {}", listing::rule(&before)));
                continue;
            };
            let keeps = rule_covers(&after, &before);
            if !keeps || !rule_covers(&before, &after) {
                let (before, after) = (listing::rule(&before), listing::rule(&after));
                self.add(keeps, format!("changes the rule {before}; it becomes {after}"));
            }
        }
        for added in new.iter().filter(|rule| old.find(rule.text(RuleField::Id)).is_none()) {
            self.add(true, format!("adds the rule {}", listing::rule(&added)));
        }
    }

    fn exceptions(&mut self, old: &Policy, new: &Policy, scope: PolicyScope) {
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
        // An explicit `lasts` also applies to queued commands, so that change is not reported
        // twice.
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

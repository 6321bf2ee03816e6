//! What each agent may do alone, with approval and never, in words.

use std::collections::BTreeSet;

use serde::Serialize;
use vetogate_effects::OperationKind;

use crate::built_in::{for_operation, stops};
use crate::listing::{self, quoted};
use crate::manifests::AgentLimits;
use crate::policy::Rule;
use crate::sections::agent::comparison::files;
use crate::sections::agent::{DEFAULT, SafeFile};
use crate::table::RuleField;
use crate::{Policy, PolicyScope, Stop, Verdict, Zone};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Rights {
    pub agent: String,
    pub alone: Vec<String>,
    pub with_approval: Vec<String>,
    pub never: Vec<String>,
}

const SAFE_FILES: [(SafeFile, &str); 3] = [
    (SafeFile::Delete, "delete a file that it did not create"),
    (SafeFile::Overwrite, "move or copy onto a file that exists"),
    (SafeFile::Bulk, "move or delete in bulk without a written list"),
];

impl Policy {
    /// The rights of an agent that a person starts under this name.
    pub fn rights(&self, name: &str) -> Rights {
        let limits = AgentLimits::named(self, Some(name));
        let mut rights = Rights { agent: name.to_owned(), ..Rights::default() };
        rights.add_files(self, &limits);
        for (_, rule) in limits.rules().chain(self.rules()) {
            let list = if rule.head.verdict == Verdict::Deny {
                &mut rights.never
            } else {
                &mut rights.with_approval
            };
            list.push(in_words(&rule));
        }
        rights.add_operations(&limits);
        let excepted = self
            .exceptions()
            .map(|(_, row)| format!("the exception to {}", listing::exception(&row)));
        rights.alone.extend(excepted);
        rights
    }

    /// What to tell an agent as it starts, if a manifest holds it to anything.
    pub fn briefing(&self, name: Option<&str>) -> Option<String> {
        let limits = AgentLimits::named(self, name);
        let mut lines = Vec::new();
        for manifest in limits.held.iter().map(|held| held.manifest) {
            let limits = [("read", &manifest.read), ("write", &manifest.write)];
            let set = limits.into_iter().filter(|(_, patterns)| patterns.is_some());
            lines
                .extend(set.map(|(verb, patterns)| format!("You may {verb} {}.", files(patterns))));
        }
        lines.extend(limits.rules().map(|(_, rule)| match rule.head.verdict {
            Verdict::Deny => format!("Never {}.", in_words(&rule)),
            _ => format!("You need a person's approval to {}.", in_words(&rule)),
        }));
        if self.reads_private(name) {
            lines.push("Once you read a private file, you can no longer write to a public zone or send anything out.".to_owned());
        }
        let name = name.filter(|name| self.agent_names().contains(name)).unwrap_or(DEFAULT);
        (!lines.is_empty())
            .then(|| format!("Vetogate holds you to the manifest `{name}`. {}", lines.join(" ")))
    }

    fn zone_in_words(&self, zone: Zone) -> Option<String> {
        let patterns: Vec<_> =
            PolicyScope::BOTH.into_iter().flat_map(|it| self.zone(zone, it)).collect();
        (!patterns.is_empty()).then(|| quoted(patterns.into_iter()))
    }
}

impl Rights {
    fn add_files(&mut self, policy: &Policy, limits: &AgentLimits<'_>) {
        let manifests = || limits.held.iter().map(|held| held.manifest);
        let reads: Vec<_> =
            manifests().filter(|it| it.read.is_some()).map(|it| files(&it.read)).collect();
        let writes: Vec<_> =
            manifests().filter(|it| it.write.is_some()).map(|it| files(&it.write)).collect();
        for (verb, limits) in [("read", reads), ("write", writes)] {
            if limits.is_empty() {
                self.alone.push(format!("{verb} the project's ordinary files"));
            } else {
                self.alone.push(format!("{verb} {}", limits.join(", and of those ")));
                self.never.push(format!("{verb} any other file"));
            }
        }
        self.alone.extend(
            manifests()
                .flat_map(|it| &it.starts)
                .map(|name| format!("start `{name}` with that one's own rights")),
        );
        self.with_approval
            .extend(policy.zone_in_words(Zone::Red).map(|it| format!("change a red zone: {it}")));
        self.never.extend(
            policy
                .zone_in_words(Zone::Authority)
                .map(|it| format!("change an authority file: {it}")),
        );
        if policy.reads_private(Some(&self.agent)) {
            self.never.push(
                "write to a public zone or send anything out, once it has read a private file"
                    .to_owned(),
            );
        } else {
            self.never.extend(
                policy
                    .zone_in_words(Zone::Private)
                    .map(|it| format!("read the private tier: {it}")),
            );
        }
        let required = SAFE_FILES.into_iter().filter(|(rule, _)| limits.requires(*rule));
        self.never.extend(required.map(|(_, what)| what.to_owned()));
    }

    /// The built-in rules, by their classes of effect.
    fn add_operations(&mut self, limits: &AgentLimits<'_>) {
        let never = limits.rules().filter(|(_, rule)| rule.head.verdict == Verdict::Deny);
        let never: Vec<_> = never.flat_map(|(_, rule)| rule.patterns(RuleField::Effect)).collect();
        let asks = |kind: &&OperationKind| stops(kind) && for_operation(**kind).stop != Stop::Hard;
        let classes: BTreeSet<_> =
            OperationKind::ALL.iter().filter(asks).map(|kind| kind.class()).collect();
        let open = classes.into_iter().filter(|class| !never.contains(class));
        self.with_approval.push(format!("have the effect {}", quoted(open)));
        self.never.push("approve a request, or switch Vetogate off".to_owned());
    }
}

fn in_words(rule: &Rule<'_>) -> String {
    let verbs = [
        (RuleField::Tool, "use"),
        (RuleField::Command, "run"),
        (RuleField::Effect, "have the effect"),
        (RuleField::Path, "touch"),
        (RuleField::Host, "reach"),
    ];
    let set = verbs.into_iter().filter(|(field, _)| rule.has(*field));
    let parts: Vec<_> =
        set.map(|(field, verb)| format!("{verb} {}", quoted(rule.patterns(field)))).collect();
    match rule.has(RuleField::SafeCommand) {
        true => {
            format!(
                "{}, except {}",
                parts.join(" to "),
                quoted(rule.patterns(RuleField::SafeCommand))
            )
        }
        false => parts.join(" to "),
    }
}

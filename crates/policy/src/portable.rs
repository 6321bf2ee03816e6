//! The parts of a project's policy that can be said without analysing a call: a command's leading
//! words, a path, a host or a tool. A host's own rules can hold these.

use jiff::Timestamp;
use serde::Serialize;
use vetogate_effects::OperationKind;

use crate::built_in::{AUTHORITY, POLICY, READ_SECRET, RED, VITAL, WRITE_SECRET, for_operation};
use crate::policy::Rule;
use crate::sections::agent::PRIVATE_READ;
use crate::sections::preset::{Preset, is_hard_for_content};
use crate::table::{BETWEEN_WORDS, RuleField};
use crate::{BuiltIn, Policy, PolicyScope, Stop, Verdict, Zone, built_in_rules};

/// The leading words of commands that no signature can allow, under any policy.
pub const NEVER: &[&str] = &[
    "vetogate init",
    "vetogate uninstall",
    "vetogate signer add",
    "vetogate signer remove",
    "vetogate policy accept",
    "vetogate approve",
    "vetogate reject",
    "vetogate revoke",
    "vetogate inbox",
    "vetogate serve",
    "vetogate pair",
    "vetogate phone",
    "vetogate notify",
    "vetogate remote",
    "vetogate token",
    "vetogate away",
    "vetogate pause",
    "vetogate resume",
    "vetogate internal",
    "rm -rf /",
    "rm -rf ~",
];

/// Common commands that are the same kind of operation whatever follows these words.
const COMMANDS: &[(OperationKind, &[&str])] = &[
    (OperationKind::Push, &["git push"]),
    (OperationKind::ForcePush, &["git push --force", "git push -f"]),
    (OperationKind::OpenPullRequest, &["gh pr create"]),
    (OperationKind::Merge, &["gh pr merge"]),
    (OperationKind::ForgeAdmin, &["gh repo delete"]),
    (
        OperationKind::Publish,
        &["npm publish", "pnpm publish", "cargo publish", "twine upload", "gem push"],
    ),
    (OperationKind::Deploy, &["fly deploy", "wrangler deploy", "firebase deploy"]),
    (OperationKind::Cloud, &["terraform apply", "terraform destroy", "kubectl delete"]),
    (OperationKind::Database, &["dropdb"]),
    (OperationKind::Privilege, &["sudo"]),
];

/// Names that are secrets whatever they hold. `.env.*` would take in the examples.
const SECRETS: &[&str] = &[
    ".env",
    ".env.local",
    ".env.production",
    "~/.ssh/id_rsa",
    "~/.ssh/id_ed25519",
    "~/.aws/credentials",
];

/// Paths start with `/` at the project's root, with `//` at the machine's, or with `~/`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PortableTarget {
    Command(Vec<String>),
    Read(String),
    Write(String),
    Host(String),
    Tool(String),
}

/// One thing that a rule stops.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PortableRule {
    pub rule: String,
    pub what: PortableTarget,
    pub verdict: Verdict,
    pub why: String,
    /// Nothing lifts it, for any agent.
    pub hard: bool,
    /// An exception lifts part of it. Hosts have no exceptions, so there the whole rule asks.
    pub excepted: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    pub rule: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Portable {
    pub bars: Vec<PortableRule>,
    pub left_out: Vec<LeftOut>,
}

impl Policy {
    /// The built-in rules, the project's zones, and the rules written in `scopes`.
    pub fn portable(&self, scopes: &[PolicyScope], now: Timestamp) -> Portable {
        let mut builder = Builder { policy: self, now, portable: Portable::default() };
        builder.built_in();
        for (scope, rule) in self.rules() {
            let barred = match scopes.contains(&scope) {
                true => barred_by(&rule),
                false => Err("it is in your own policy, and the project's files are shared"),
            };
            builder.add(
                rule.text(RuleField::Id),
                rule.head.verdict,
                false,
                rule.text(RuleField::Why),
                barred,
            );
        }
        builder.rest();
        builder.portable
    }
}

type Translated = Result<Vec<PortableTarget>, &'static str>;

struct Builder<'a> {
    policy: &'a Policy,
    now: Timestamp,
    portable: Portable,
}

impl Builder<'_> {
    fn built_in(&mut self) {
        let policy = self.policy;
        let (vital, human): (Vec<_>, Vec<_>) = NEVER.iter().partition(|it| it.starts_with("rm "));
        self.add_built_in(for_operation(OperationKind::HumanOnly), Ok(commands(&human)));
        self.add_built_in(VITAL, Ok(commands(&vital)));
        for (kind, listed) in COMMANDS {
            self.add_built_in(for_operation(*kind), Ok(commands(listed)));
        }
        self.add_built_in(READ_SECRET, paths(SECRETS, PortableTarget::Read));
        self.add_built_in(WRITE_SECRET, paths(SECRETS, PortableTarget::Write));
        self.add_built_in(POLICY, paths(&["vetogate.toml"], PortableTarget::Write));
        let zone = |zone| policy.zone(zone, PolicyScope::Project);
        self.add_built_in(RED, paths(&zone(Zone::Red), PortableTarget::Write));
        self.add_built_in(AUTHORITY, paths(&zone(Zone::Authority), PortableTarget::Write));
        // A host's rule would also block the agent whose manifest lets it read the private tier.
        let is_opened = policy.agent_names().into_iter().any(|it| policy.reads_private(Some(it)));
        let stop = if is_opened { Stop::Deny } else { Stop::Hard };
        self.add_built_in(
            BuiltIn { stop, ..PRIVATE_READ },
            paths(&zone(Zone::Private), PortableTarget::Read),
        );
    }

    fn add_built_in(&mut self, rule: BuiltIn, barred: Translated) {
        let is_content = self.policy.layer(PolicyScope::Project).sections.preset == Preset::Content;
        let hard = rule.stop == Stop::Hard || (is_content && is_hard_for_content(rule.id));
        let verdict = if hard || rule.stop == Stop::Deny { Verdict::Deny } else { Verdict::Ask };
        self.add(rule.id, verdict, hard, rule.why, barred);
    }

    fn add(&mut self, id: &str, verdict: Verdict, hard: bool, why: &str, barred: Translated) {
        let mut excepted = false;
        for (_, exception) in self.policy.exceptions().filter(|_| !hard) {
            let is_live = exception.head.is_none_or(|end| self.now.as_second() < end);
            if is_live && exception.text(RuleField::Id) == id {
                if !RuleField::CONDITIONS.iter().any(|&(field, _)| exception.has(field)) {
                    return self.leave_out(id, "an exception lifts it");
                }
                excepted = true;
            }
        }
        let verdict = if excepted { Verdict::Ask } else { verdict };
        let bar =
            |what| PortableRule { rule: id.into(), what, verdict, why: why.into(), hard, excepted };
        match barred {
            Ok(barred) => self.portable.bars.extend(barred.into_iter().map(bar)),
            Err(reason) => self.leave_out(id, reason),
        }
    }

    fn rest(&mut self) {
        let bars = &self.portable.bars;
        let others = built_in_rules().filter(|rule| bars.iter().all(|bar| bar.rule != rule.id));
        let others = format!("{} other built-in rules", others.count());
        self.leave_out(&others, "they judge what a call does, which a host cannot tell");
        for name in self.policy.agent_names() {
            self.leave_out(&format!("agent.{name}"), "a host's rules are the same for every agent");
        }
        let user = self.policy.layer(PolicyScope::User);
        if user.red.is_some() || !user.authority.is_empty() || !user.private.is_empty() {
            self.leave_out("zones", "those in your own policy stay out of shared files");
        }
    }

    fn leave_out(&mut self, rule: &str, reason: &str) {
        self.portable.left_out.push(LeftOut { rule: rule.to_owned(), reason: reason.to_owned() });
    }
}

fn barred_by(rule: &Rule<'_>) -> Translated {
    let excludes = [RuleField::Command, RuleField::Tool, RuleField::Host]
        .into_iter()
        .any(|field| rule.has_exclusion(field));
    if excludes || rule.has(RuleField::SafeCommand) || rule.has(RuleField::OtherTool) {
        return Err("leaving some commands or tools alone would take an allow rule");
    }
    let each = |field, barred: fn(String) -> PortableTarget| {
        Ok(rule.patterns(field).map(str::to_owned).map(barred).collect())
    };
    let is_for_shell = rule.allows(RuleField::Tool, |tool| tool == "Bash");
    let set = RuleField::CONDITIONS.map(|(field, _)| field).into_iter().filter(|&it| rule.has(it));
    match set.collect::<Vec<_>>().as_slice() {
        [RuleField::Command] | [RuleField::Tool, RuleField::Command] if is_for_shell => {
            Ok(rule.patterns(RuleField::Command).map(|it| command(it, BETWEEN_WORDS)).collect())
        }
        [RuleField::Tool] => each(RuleField::Tool, PortableTarget::Tool),
        [RuleField::Host] => each(RuleField::Host, PortableTarget::Host),
        [RuleField::Path] | [RuleField::Effect, RuleField::Path] => {
            let patterns: Vec<_> = rule.patterns(RuleField::Path).collect();
            let mut barred = Vec::new();
            for (effect, access) in
                [("read", PortableTarget::Read as fn(_) -> _), ("write", PortableTarget::Write)]
            {
                if rule.allows(RuleField::Effect, |name| name == effect) {
                    barred.extend(paths(&patterns, access)?);
                }
            }
            some(barred, "a host tells only reading from writing")
        }
        [RuleField::Effect] => {
            let is_named =
                |kind: OperationKind| rule.allows(RuleField::Effect, |it| kind.is_called(it));
            let known = COMMANDS.iter().filter(|(kind, _)| is_named(*kind));
            some(known.flat_map(|(_, it)| commands(it)).collect(), "a host cannot tell this effect")
        }
        _ => Err("a host's rule cannot join these conditions"),
    }
}

fn some(barred: Vec<PortableTarget>, reason: &'static str) -> Translated {
    if barred.is_empty() { Err(reason) } else { Ok(barred) }
}

fn commands(listed: &[&str]) -> Vec<PortableTarget> {
    listed.iter().map(|text| command(text, " ")).collect()
}

fn command(pattern: &str, between: &str) -> PortableTarget {
    let mut words: Vec<_> = pattern.split(between).map(str::to_owned).collect();
    while words.len() > 1 && words.last().is_some_and(|word| word == "*") {
        words.pop();
    }
    PortableTarget::Command(words)
}

fn paths(patterns: &[&str], access: fn(String) -> PortableTarget) -> Translated {
    let anchored = |pattern: &&str| match *pattern {
        it if it.starts_with('!') => Err("a `!` pattern would take an allow rule"),
        it if it.starts_with('/') || it.starts_with("~/") => Ok(it.to_owned()),
        it if it == "**" || it.trim_end_matches('/').contains('/') => Ok(format!("/{it}")),
        it => Ok(format!("/**/{it}")),
    };
    patterns.iter().map(|pattern| anchored(pattern).map(access)).collect()
}

#[cfg(test)]
mod tests {
    use vetogate_effects::{MemoryFacts, analyse};

    use super::*;
    use crate::context::{imagined, shell_call};

    #[test]
    fn whatever_is_exported_as_built_in_meets_that_rule_in_the_hook() {
        let (policy, facts) = (Policy::default(), MemoryFacts::default());
        let is_missed = |bar: &PortableRule| {
            let call = shell_call(&match &bar.what {
                PortableTarget::Command(words) => format!("{} x y", words.join(" ")),
                PortableTarget::Read(path) => format!("cat {}", path.replace("/**/", "")),
                _ => return false,
            });
            let effects = analyse(&call, &facts, &[]);
            let judgement = imagined(&facts, |it| crate::judge(&call, &effects, &policy, it));
            !judgement.findings.iter().any(|it| it.rule == bar.rule && it.hard == bar.hard)
        };
        let missed: Vec<_> = policy
            .portable(&[], Timestamp::UNIX_EPOCH)
            .bars
            .into_iter()
            .filter(is_missed)
            .collect();
        assert_eq!(missed, []);
    }
}

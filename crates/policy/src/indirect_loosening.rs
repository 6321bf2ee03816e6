//! Changes that tighten one thing, and let a call through elsewhere by doing so.

use std::collections::BTreeSet;
use std::path::Path;

use crate::changes::paths_cover;
use crate::policy::Layer;
use crate::sections::agent::{DEFAULT, Manifest, SafeFile};
use crate::sections::preset::Preset;
use crate::table::RuleField;
use crate::{Policy, PolicyChanges, PolicyScope, Zone, is_tool_made_folder};

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    let checks = [wider_tier, freer_agents, named_folders, production, shifted_exceptions];
    changes.loosens.extend(checks.into_iter().flat_map(|check| check(old, new)));
}

fn manifests(policy: &Policy) -> impl Iterator<Item = &Manifest> {
    PolicyScope::BOTH.into_iter().flat_map(|scope| &policy.layer(scope).sections.agent)
}

fn wider_tier(old: &Policy, new: &Policy) -> Vec<String> {
    let grows = |it| !paths_cover(&old.zone(Zone::Private, it), &new.zone(Zone::Private, it));
    let readers =
        manifests(new).filter(|it| !it.private.is_empty() && old.reads_private(Some(&it.name)));
    let readers = readers.filter(|_| PolicyScope::BOTH.into_iter().any(grows));
    let says = "may copy private files into the new part of the private tier";
    readers.map(|reader| format!("the agent `{}` {says}", reader.name)).collect()
}

fn freer_agents(old: &Policy, new: &Policy) -> Vec<String> {
    let keeps_copies = |policy: &Policy, name| {
        policy.manifests(Some(name)).any(|(_, it)| it.safe_files.contains(&SafeFile::Overwrite))
    };
    let mut found = Vec::new();
    for name in &old.agent_names() | &new.agent_names() {
        if keeps_copies(new, name) && !keeps_copies(old, name) {
            found.push(format!("the agent `{name}` may rewrite its own earlier drafts unasked"));
        }
        let is_gone = |&scope: &PolicyScope| {
            let has =
                |it: &Policy| it.manifest(scope, Some(name)).is_some_and(|it| it.name == name);
            name != DEFAULT && has(old) && !has(new)
        };
        if (old.reads_private(Some(name)) && !new.reads_private(Some(name)))
            || PolicyScope::BOTH.iter().any(is_gone)
        {
            found.push(format!("the agent `{name}` may be started as a separate client"));
        }
    }
    found
}

/// A folder such as `dist` is passed over unless some pattern names it, even a negation.
fn named_folders(old: &Policy, new: &Policy) -> Vec<String> {
    fn named(policy: &Policy) -> BTreeSet<&str> {
        let zones = [Zone::Red, Zone::Authority, Zone::Private].into_iter();
        let zones =
            zones.flat_map(|zone| PolicyScope::BOTH.map(|it| policy.zone(zone, it))).flatten();
        let rules = policy.rules().map(|(_, rule)| rule);
        let rules = rules.chain(manifests(policy).flat_map(|it| it.rules.iter()));
        let patterns = zones.chain(rules.flat_map(|rule| rule.patterns(RuleField::Path)));
        let names = patterns.flat_map(|pattern| pattern.split('/'));
        names.filter(|name| is_tool_made_folder(Path::new(name))).collect()
    }
    let says = |name| format!("no longer names `{name}`, so zones pass over it as a tool's output");
    named(old).difference(&named(new)).map(says).collect()
}

fn production(old: &Policy, new: &Policy) -> Vec<String> {
    let [was, is] = [old, new].map(|policy| policy.layer(PolicyScope::User).sections.preset);
    let leaves = was != Preset::Code && is == Preset::Code && new.follows(was);
    let mut found =
        Vec::from_iter(leaves.then(|| format!("the user's policy leaves the {was} preset")));
    let commands =
        |policy| PolicyScope::BOTH.map(|it| &Policy::layer(policy, it).sections.produce.commands);
    let is_new = |command: &String| !commands(old).iter().any(|all| all.contains(command));
    if old.follows(Preset::Content) && commands(new).into_iter().flatten().any(is_new) {
        found.push("a new production command may ask to send, which the preset denies".to_owned());
    }
    found
}

/// These rules report one finding, attributed to either the user's or the project's policy. A
/// change can move it to the other file, where different exceptions apply.
fn shifted_exceptions(old: &Policy, new: &Policy) -> Vec<String> {
    let differs = |rule: &str, old: &Layer, new: &Layer| match rule.split_once('.') {
        Some(("agent", _)) => old.sections.agent != new.sections.agent,
        Some(("fanout", _)) => old.sections.fanout != new.sections.fanout,
        Some(("produce", _)) => old.sections.produce != new.sections.produce,
        _ => false,
    };
    let lifted: BTreeSet<_> = new.exceptions().map(|(_, it)| it.text(RuleField::Id)).collect();
    let shifts = |rule: &&str| {
        PolicyScope::BOTH.iter().any(|&it| differs(rule, old.layer(it), new.layer(it)))
    };
    let says = |rule| format!("changes what the exception to `{rule}` applies to");
    lifted.into_iter().filter(shifts).map(says).collect()
}

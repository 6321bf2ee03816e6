//! What a change to the manifests loosens and tightens.

use super::Manifest;
use crate::changes::paths_cover;
use crate::listing::{self, quoted};
use crate::policy::Rule;
use crate::table::RuleField;
use crate::{Policy, PolicyChanges, PolicyScope};

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    let unbound = Manifest::default();
    for scope in PolicyScope::BOTH {
        let (before, after) = (&old.layer(scope).sections.agent, &new.layer(scope).sections.agent);
        let added = after.iter().filter(|it| !before.iter().any(|other| other.name == it.name));
        for name in before.iter().chain(added).map(|it| it.name.as_str()) {
            // An agent without a manifest has the default one, so a new manifest can loosen.
            let [before, after] =
                [old, new].map(|it| it.manifest(scope, Some(name)).unwrap_or(&unbound));
            let place = if scope == PolicyScope::User { ", in the user's policy" } else { "" };
            for (tightens, text) in differences(before, after) {
                changes.add(tightens, format!("the agent `{name}` {text}{place}"));
            }
        }
    }
}

fn differences(old: &Manifest, new: &Manifest) -> Vec<(bool, String)> {
    let mut found = Vec::new();
    for (verb, old, new) in [("read", &old.read, &new.read), ("write", &old.write, &new.write)] {
        if old != new {
            let narrows =
                old.as_ref().is_none_or(|old| new.as_ref().is_some_and(|new| covers(old, new)));
            found.push((narrows, format!("may {verb} {}, in place of {}", files(new), files(old))));
        }
    }
    if !covers(&old.private, &new.private) {
        let patterns = quoted(new.private.iter().map(String::as_str));
        found.push((false, format!("may read the private files {patterns}")));
    }
    for (from, to, is_added) in [(new, old, true), (old, new, false)] {
        let now = if is_added { "now" } else { "no longer" };
        for name in from.starts.iter().filter(|name| !to.starts.contains(name)) {
            found.push((!is_added, format!("{now} starts `{name}` with that one's own rights")));
        }
        for rule in from.safe_files.difference(&to.safe_files) {
            let rule = format!("{rule:?}").to_lowercase();
            found.push((is_added, format!("is {now} held to the safe file rule `{rule}`")));
        }
        for rule in from.rules.iter().filter(|rule| !to.rules.iter().any(|it| includes(&it, rule)))
        {
            found.push((is_added, format!("is {now} held to {}", listing::rule(&rule))));
        }
    }
    found
}

fn covers(wide: &[String], narrow: &[String]) -> bool {
    let [wide, narrow] = [wide, narrow].map(|it| it.iter().map(String::as_str).collect::<Vec<_>>());
    paths_cover(&wide, &narrow)
}

/// Whether `wide` stops all that `narrow` stops, and as firmly.
fn includes(wide: &Rule<'_>, narrow: &Rule<'_>) -> bool {
    let has_all = |&(field, _): &(RuleField, &str)| {
        let [all, some] = [wide, narrow].map(|rule| rule.patterns(field).collect::<Vec<_>>());
        match field {
            RuleField::Path => paths_cover(&all, &some),
            // A lone `*` skips commands inside scripts, but a longer list that includes `*` does
            // not.
            _ => some.iter().all(|it| all.contains(it)) && (all != ["*"] || some.len() < 2),
        }
    };
    wide.head.verdict >= narrow.head.verdict && RuleField::CONDITIONS.iter().all(has_all)
}

pub(crate) fn files(patterns: &Option<Vec<String>>) -> String {
    match patterns.as_deref() {
        None => "any file".to_owned(),
        Some([]) => "no file".to_owned(),
        Some(patterns) => format!("only {}", quoted(patterns.iter().map(String::as_str))),
    }
}

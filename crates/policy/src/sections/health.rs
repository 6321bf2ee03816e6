//! `health`: the suites, credentials and jobs that the health report watches.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::policy::Layer;
use crate::syntax::error::Mistake;
use crate::syntax::patterns::{list, one};
use crate::syntax::values::{Patterns, SpannedText, duration};
use crate::table::RuleField;
use crate::{BuiltIn, Policy, PolicyChanges, PolicyScope, listing};

pub use crate::policy::sections::health::Section;

pub(crate) const RULES: &[BuiltIn] = &[];

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(30);
const MAX_TIMEOUT_HOURS: u64 = 24;
const MAX_INTERVAL_HOURS: u64 = 366 * 24;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "health"))]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {
    /// The project's own test suites: a name, and the command that a shell runs for it.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, String>"))]
    suites: BTreeMap<String, SpannedText>,
    /// How long each suite may take. "30m" by default.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    timeout: Option<SpannedText>,
    /// Files or folders that must exist outside the project, and be closed to other users.
    credentials: Option<Patterns>,
    /// Scheduled jobs: a name, and how often it calls `vetogate beat NAME`, such as "1d".
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, String>"))]
    jobs: BTreeMap<String, SpannedText>,
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    let mut section = Section {
        timeout: form.timeout.as_ref().map(|it| duration(it, MAX_TIMEOUT_HOURS)).transpose()?,
        credentials: list(RuleField::Why, form.credentials.as_ref())?,
        ..Section::default()
    };
    for (name, command) in &form.suites {
        section.suites.insert(name.clone(), one(RuleField::Why, command)?);
    }
    for (name, interval) in &form.jobs {
        section.jobs.insert(name.clone(), duration(interval, MAX_INTERVAL_HOURS)?);
    }
    Ok(section)
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    let words =
        |time: Duration| format!("{:#}", SignedDuration::try_from(time).unwrap_or_default());
    for scope in PolicyScope::BOTH {
        let [old, new] = [old, new].map(|policy| policy.health(scope));
        // A suite runs as the person, so even a new one is no tightening.
        for (name, command) in new.suites.iter().filter(|it| old.suites.get(it.0) != Some(it.1)) {
            changes.add(false, format!("runs `{command}` as the health suite `{name}`"));
        }
        for name in old.suites.keys().filter(|name| !new.suites.contains_key(*name)) {
            changes.add(false, format!("removes the health suite `{name}`"));
        }
        if old.timeout() != new.timeout() {
            let text = format!("gives each health suite {}", words(new.timeout()));
            changes.add(new.timeout() < old.timeout(), text);
        }
        for (from, to, verb) in [(new, old, "watches"), (old, new, "stops watching")] {
            for path in from.credentials.iter().filter(|path| !to.credentials.contains(path)) {
                changes.add(verb == "watches", format!("{verb} the credential `{path}`"));
            }
        }
        for (name, every) in new.jobs.iter().filter(|it| old.jobs.get(it.0) != Some(it.1)) {
            let is_sooner = old.jobs.get(name).is_none_or(|before| every < before);
            changes.add(is_sooner, format!("expects the job `{name}` every {}", words(*every)));
        }
        for name in old.jobs.keys().filter(|name| !new.jobs.contains_key(*name)) {
            changes.add(false, format!("stops expecting the job `{name}`"));
        }
    }
}

impl Section {
    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

impl Policy {
    /// Both files' sections apply.
    pub fn health(&self, scope: PolicyScope) -> &Section {
        &self.layer(scope).sections.health
    }

    /// How many rules the two files add to the built-in ones.
    pub fn rule_count(&self) -> usize {
        self.rules().count()
    }

    /// What each exception that has not run out lifts, its reason, and the file that makes it.
    pub fn live_exceptions(&self, now: Timestamp) -> Vec<(String, &str, PolicyScope)> {
        let all = self.exceptions();
        let live = all.filter(|(_, row)| row.head.is_none_or(|end| now.as_second() < end));
        let lifted =
            live.map(|(scope, row)| (listing::lifted(&row), row.text(RuleField::Why), scope));
        let on_site =
            self.check_exceptions().map(|it| (it.lifted(), &*it.why, PolicyScope::Project));
        lifted.chain(on_site).collect()
    }
}

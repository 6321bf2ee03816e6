//! `agent`: what each named agent may do.

pub(crate) mod comparison;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::built_in::{BY_HAND, rules};
use crate::matching::zones::{names_zone, overlap};
pub use crate::policy::sections::agent::{Manifest, SafeFile, Section};
use crate::policy::{Demand, Layer};
use crate::syntax::error::Mistake;
use crate::syntax::patterns::{condition, list};
use crate::syntax::values::{Patterns, SpannedText};
use crate::table::RuleField;
use crate::{Policy, PolicyScope, Quorum, Verdict};
pub(crate) use comparison::compare;

/// The manifest of every agent that has none of its own.
pub const DEFAULT: &str = "default";

const OWN_JOB: &str = "Each agent stays in its job.";
const HAND_BACK: &str = "Go on without it, or report that it takes another agent or a person.";

rules! {
    READ = "agent.read", Deny, "reads a file that the agent's manifest does not list", OWN_JOB, HAND_BACK;
    WRITE = "agent.write", Deny, "changes a file that the agent's manifest does not list", OWN_JOB, HAND_BACK;
    ESCAPE = "agent.escape", Deny,
        "starts a separate agent client that would have other rights, or takes another agent's name",
        "An agent gains no rights by starting another.",
        "Start a subagent with your own tool for that, or ask a person to start the other agent.";
    PRIVATE_READ = "private.read", Hard,
        "reads the private tier, by any route, without a manifest that names it",
        "Only an agent whose manifest names the private tier may read it.",
        "Go on without it, and name other files or folders. `vetogate sanitize FILE` asks a person to release a redacted copy.";
    PRIVATE_COPY = "private.copy", Hard,
        "reads a private file and, in the same call, writes outside the tier",
        "A copy outside the tier could be read by any agent.",
        "Read it in a call of its own. `vetogate sanitize FILE` asks a person to release a redacted copy.";
    PRIVATE_LEAK = "private.leak", Hard,
        "writes to a public zone or sends anything out, after private material was read",
        "What an agent has read can turn up in whatever it writes or sends.",
        BY_HAND;
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "agent"))]
#[serde(transparent)]
pub(crate) struct Form(
    #[cfg_attr(test, schemars(with = "BTreeMap<String, ManifestForm>"))]
    BTreeMap<SpannedText, ManifestForm>,
);

/// Narrows what one agent may do. The one named `default` covers every agent without its own.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Manifest"))]
#[serde(deny_unknown_fields)]
struct ManifestForm {
    /// The only files that it may read, besides those that it may write. Private files count only
    /// where a pattern names them, which `**` does not.
    read: Option<Patterns>,
    /// The only files that it may change, besides those in scratch folders.
    write: Option<Patterns>,
    /// What it needs a person's approval for.
    #[serde(default)]
    ask: ConditionsForm,
    /// What it must never do.
    #[serde(default)]
    never: ConditionsForm,
    /// Agents that keep their own rights when it starts them. Any other is held to this manifest too.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    starts: Vec<SpannedText>,
    /// The rules for safe file operations that it is held to.
    #[serde(default)]
    safe_files: BTreeSet<SafeFile>,
}

/// Each key counts by itself, and takes what a rule's key of that name takes.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    rename = "Deeds",
    deny_unknown_fields,
    expecting = "a table such as { command = [...], effect = [...] }"
)]
struct ConditionsForm {
    command: Option<Patterns>,
    effect: Option<Patterns>,
    path: Option<Patterns>,
    tool: Option<Patterns>,
    host: Option<Patterns>,
}

pub(crate) fn compile(Form(forms): &Form, layer: &Layer) -> Result<Section, Mistake> {
    let mut started = forms.values().flat_map(|form| &form.starts);
    if let Some(name) = started.find(|name| !forms.contains_key(*name)) {
        return Err(Mistake::at(name, "this file has no manifest of that name"));
    }
    forms.iter().map(|(name, form)| manifest(name, form, layer)).collect()
}

fn manifest(name: &SpannedText, form: &ManifestForm, layer: &Layer) -> Result<Manifest, Mistake> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-: ".contains(letter);
    if name.get_ref().trim().is_empty() || !name.get_ref().chars().all(is_plain) {
        return Err(Mistake::at(name, "a name is letters, digits, spaces, `.`, `_`, `-` and `:`"));
    }
    let paths =
        |it: &Option<Patterns>| it.as_ref().map(|it| list(RuleField::Path, Some(it))).transpose();
    let mut manifest = Manifest {
        name: name.get_ref().clone(),
        read: paths(&form.read)?,
        write: paths(&form.write)?,
        starts: form.starts.iter().map(|name| name.get_ref().clone()).collect(),
        safe_files: form.safe_files.clone(),
        ..Manifest::default()
    };
    let read = manifest.read.iter().flatten();
    if read.clone().any(|it| names_zone(it, &layer.private)) {
        let counts = |it: &&String| it.starts_with('!') || names_zone(it, &layer.private);
        manifest.private = read.filter(counts).cloned().collect();
    }
    if let (Some(place), Some(write)) = (&form.write, &manifest.write)
        && !manifest.private.is_empty()
        && overlap(write, &layer.public)
    {
        let message = "this agent reads the private tier, so it cannot also write a public zone; \
                       give the two jobs to two agents";
        return Err(Mistake::at(&place.0, message));
    }
    manifest.add_rules(Verdict::Ask, &form.ask)?;
    manifest.add_rules(Verdict::Deny, &form.never)?;
    Ok(manifest)
}

impl Manifest {
    fn add_rules(&mut self, verdict: Verdict, conditions: &ConditionsForm) -> Result<(), Mistake> {
        let name = &self.name;
        let (key, why) = match verdict {
            Verdict::Deny => ("never", format!("The manifest `{name}` rules this out.")),
            _ => ("ask", format!("The manifest `{name}` leaves this to a person.")),
        };
        let conditions = [
            condition(RuleField::Command, &conditions.command)?,
            condition(RuleField::Effect, &conditions.effect)?,
            condition(RuleField::Path, &conditions.path)?,
            condition(RuleField::Tool, &conditions.tool)?,
            condition(RuleField::Host, &conditions.host)?,
        ];
        for condition in conditions.into_iter().filter(|(_, patterns)| !patterns.is_empty()) {
            let id = format!("agent.{name}.{key}");
            let fields =
                [(RuleField::Id, vec![id]), (RuleField::Why, vec![why.clone()]), condition];
            self.rules.push(Demand { verdict, quorum: Quorum::ONE }, &fields);
        }
        Ok(())
    }
}

impl Policy {
    /// The names of the manifests in both files, `default` included if it is there.
    pub fn agent_names(&self) -> BTreeSet<&str> {
        let all = PolicyScope::BOTH.into_iter().flat_map(|scope| &self.layer(scope).sections.agent);
        all.map(|manifest| manifest.name.as_str()).collect()
    }

    /// What each file says of this agent. Both hold.
    pub fn manifests<'a>(
        &'a self,
        name: Option<&str>,
    ) -> impl Iterator<Item = (PolicyScope, &'a Manifest)> + use<'a> {
        PolicyScope::BOTH
            .map(|scope| Some((scope, self.manifest(scope, name)?)))
            .into_iter()
            .flatten()
    }

    pub(crate) fn manifest(&self, scope: PolicyScope, name: Option<&str>) -> Option<&Manifest> {
        let named = |name: &str| self.layer(scope).sections.agent.iter().find(|it| it.name == name);
        name.and_then(named).or_else(|| named(DEFAULT))
    }
}

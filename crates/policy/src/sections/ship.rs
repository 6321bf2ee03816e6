//! `ship`: how each site or list is built and published.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::built_in::rules;
use crate::matching::scripts;
use crate::policy::Layer;
pub use crate::policy::sections::ship::{Section, ShipTarget};
use crate::syntax::error::Mistake;
use crate::syntax::patterns::{list, one};
use crate::syntax::values::{Patterns, SpannedText, duration};
use crate::table::RuleField;
use crate::{Policy, PolicyChanges, PolicyScope};

const MAX_WAIT_HOURS: u64 = 1;

rules! {
    DEPLOY = "ship.deploy", Deny,
        "runs the deploy command of a `[ship]` section",
        "Nothing goes live without a person's signature.",
        "Say that the work is ready. A person publishes it with `vetogate ship`.";
}

pub(crate) type Form = BTreeMap<String, TargetForm>;

/// One site or list. Commands run in a shell, in the project's folder.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ship"))]
#[serde(deny_unknown_fields)]
pub(crate) struct TargetForm {
    /// The command that builds it.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    build: Option<SpannedText>,
    /// The folder or file to publish. Without it, `vetogate ship NAME PATH` names one each time.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    artifact: Option<SpannedText>,
    /// The command that publishes the signed copy, which it finds in `$VETOGATE_ARTIFACT`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    deploy: Option<SpannedText>,
    /// The live address, which is fetched afterwards.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    url: Option<SpannedText>,
    /// How long the live address may take to serve the new content, such as "5m".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    wait: Option<SpannedText>,
    /// Files that the two commands run without naming them. A release covers them too.
    scripts: Option<Patterns>,
    /// Variables that only the deploy command gets, such as an upload token.
    variables: Option<Patterns>,
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    form.iter().map(|(name, form)| target(name, form)).collect()
}

fn target(name: &str, form: &TargetForm) -> Result<ShipTarget, Mistake> {
    let text =
        |text: &Option<SpannedText>| text.as_ref().map(|it| one(RuleField::Why, it)).transpose();
    let (build, deploy) = (text(&form.build)?, text(&form.deploy)?);
    let mut scripts = Vec::new();
    if let Some(Patterns(place)) = &form.scripts {
        for script in list(RuleField::Why, form.scripts.as_ref())? {
            scripts.push(scripts::inside(&script).ok_or_else(|| Mistake::at(place, INSIDE))?);
        }
    }
    scripts.extend(build.iter().chain(&deploy).flat_map(|line| scripts::named_in(line)));
    scripts.sort();
    scripts.dedup();
    Ok(ShipTarget {
        name: name.to_owned(),
        artifact: form.artifact.as_ref().map(artifact).transpose()?,
        url: form.url.as_ref().map(address).transpose()?,
        wait: form.wait.as_ref().map(|it| duration(it, MAX_WAIT_HOURS)).transpose()?,
        variables: list(RuleField::Why, form.variables.as_ref())?,
        deploys: deploy.as_deref().map(scripts::patterns_for).unwrap_or_default(),
        scripts,
        build,
        deploy,
    })
}

const INSIDE: &str = "name a file or folder inside the project, such as `public`";

fn artifact(text: &SpannedText) -> Result<String, Mistake> {
    scripts::inside(&one(RuleField::Why, text)?).ok_or_else(|| Mistake::at(text, INSIDE))
}

fn address(text: &SpannedText) -> Result<String, Mistake> {
    let url = one(RuleField::Why, text)?;
    match url.strip_prefix("https://").or_else(|| url.strip_prefix("http://")) {
        Some(rest) if !rest.is_empty() && !rest.contains([' ', '?', '#']) => Ok(url),
        _ => Err(Mistake::at(text, "write the whole address, such as `https://example.com`")),
    }
}

/// A target holds commands that run as the person, so no change to one is a tightening.
pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    for scope in PolicyScope::BOTH {
        let [old, new] = [old, new].map(|policy| &policy.layer(scope).sections.ship);
        for gone in old.iter().filter(|it| new.iter().all(|other| other.name != it.name)) {
            changes.add(false, format!("removes [ship.{}]", gone.name));
        }
        for target in new.iter().filter(|it| !old.contains(it)) {
            changes.add(false, format!("sets [ship.{}] to {}", target.name, target.settings()));
        }
    }
}

impl ShipTarget {
    /// Every key that is set, on one line.
    fn settings(&self) -> String {
        let joined = |all: &[String]| Some(all.join(" ")).filter(|it| !it.is_empty());
        let keys = [
            ("build", self.build.clone()),
            ("artifact", self.artifact.clone()),
            ("deploy", self.deploy.clone()),
            ("url", self.url.clone()),
            ("wait", self.wait.map(|wait| format!("{}s", wait.as_secs()))),
            ("scripts", joined(&self.scripts)),
            ("variables", joined(&self.variables)),
        ];
        let set = keys.into_iter().filter_map(|(key, value)| Some(format!("{key} `{}`", value?)));
        set.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "nothing".to_owned())
    }

    pub(crate) fn is_deployed_by(&self, run: &vetogate_effects::Run) -> bool {
        self.deploys.iter().any(|pattern| scripts::may_start(pattern, run))
    }
}

impl Policy {
    /// The user's targets, then the project's under other names.
    pub fn ship_targets(&self) -> impl Iterator<Item = &ShipTarget> {
        let [user, project] = PolicyScope::BOTH.map(|scope| &self.layer(scope).sections.ship);
        let is_new = move |it: &&ShipTarget| user.iter().all(|other| other.name != it.name);
        user.iter().chain(project.iter().filter(is_new))
    }
}

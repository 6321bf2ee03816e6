//! Runs the steps that build the rules, in their order, and derives the broker's rules from them.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use vetogate_gate::DiskFacts;
use vetogate_sys::files;

use super::builder::{RulesBuilder, SandboxInputs};
use crate::placeholders::Placeholders;
use crate::{Access, AccessRules, Error, history, sockets};

/// A sandbox that is ready to start. Dropping it removes its placeholders, so keep it until the
/// command has ended.
pub struct Sandbox {
    pub rules: AccessRules,
    /// The broker's rules. It reads only what the agent can, so it cannot be made to quote a
    /// private file, but it can write the state folder.
    pub broker: AccessRules,
    /// The git folder is hidden, because its index or history holds private files.
    pub hides_git: bool,
    /// What to set in the environment, or with `None` to remove.
    pub variables: BTreeMap<&'static str, Option<OsString>>,
    _placeholders: Placeholders,
}

impl Sandbox {
    /// Grants access first and restricts it afterwards, so that no grant can undo a protection.
    pub fn new(inputs: &SandboxInputs<'_>) -> Result<Self, Error> {
        let SandboxInputs { system, survey, .. } = inputs;
        let mut builder = RulesBuilder {
            inputs,
            facts: DiskFacts::new(system),
            rules: AccessRules { offline: inputs.settings.offline, ..AccessRules::default() },
            placeholders: Placeholders::open(system)?,
        };
        let git = builder.facts.git_folders(&survey.root);
        builder.system_and_home();
        builder.other_projects(git.as_ref().map(|(_, shared)| shared.as_path()));
        builder.clients()?;
        builder.project(git.as_ref())?;
        builder.hide_credentials_and_sockets()?;
        builder.own_files()?;
        builder.ensure_settings_show()?;

        let RulesBuilder { mut rules, placeholders, .. } = builder;
        let broker = broker_rules(&rules, inputs)?;
        let shared = git.map(|(_, shared)| shared);
        let private_git = shared.as_ref().filter(|shared| {
            survey.path_access.has_private_tier() && history::holds_private(system, survey, shared)
        });
        private_git.iter().for_each(|shared| rules.narrow(shared, Access::Absent));
        // Hiding an empty placeholder takes a fifth of the time of a read-only mount. But a program
        // can chmod the hidden folder and fill it, so not where a client would load settings from
        // it.
        for folder in placeholders.made().iter().filter(|_| inputs.hosts.is_empty()) {
            if let Some(rule) = rules.by_path.get_mut(folder).filter(|it| it.is_folder)
                && rule.access == Access::Read
            {
                rule.access = Access::Absent;
            }
        }
        Ok(Self {
            variables: variables(&rules),
            hides_git: private_git.is_some(),
            rules,
            broker,
            _placeholders: placeholders,
        })
    }
}

fn broker_rules(agent: &AccessRules, inputs: &SandboxInputs<'_>) -> Result<AccessRules, Error> {
    let system = inputs.system;
    let mut broker = AccessRules { offline: false, nests: true, ..agent.clone() };
    let state = files::resolved(system.state.path());
    broker.by_path.retain(|path, _| !path.starts_with(&state));
    broker.set(system.state.path(), Access::Write);
    if broker.access(&inputs.decisions) == Access::Read && !inputs.decisions.is_symlink() {
        broker.set(&inputs.decisions, Access::Write);
    }
    let keys = files::children(&system.state.keys())?;
    for key in keys.iter().filter(|it| it.is_file() && it.extension().is_none_or(|it| it != "pub"))
    {
        broker.narrow(key, Access::Absent);
    }
    Ok(broker)
}

fn variables(rules: &AccessRules) -> BTreeMap<&'static str, Option<OsString>> {
    let is_reached = |name| {
        let socket = sockets::named_by(name).map(|it| files::resolved(&it));
        socket.is_some_and(|socket| rules.access(&socket) >= Access::Read)
    };
    let gone = sockets::VARIABLES.iter().filter(|name| !is_reached(name));
    let mut variables: BTreeMap<_, _> = gone.map(|name| (*name, None)).collect();
    // NixOS and some version managers reach their programs through links in /run.
    let direct = |it: PathBuf| if it.starts_with("/run") { files::resolved(&it) } else { it };
    let path = env::var_os("PATH").map(|path| env::join_paths(env::split_paths(&path).map(direct)));
    variables.extend(path.and_then(Result::ok).map(|path| ("PATH", Some(path))));
    variables
}

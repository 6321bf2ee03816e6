//! Gathers what the policy and the decisions say about a sandbox that starts here and now.

use std::path::{Path, PathBuf};

use vetogate_authority::decisions::RecordStore;
use vetogate_authority::plans::LocalPlans;
use vetogate_authority::{Caching, ProjectPolicy, Registry, Sources, project_at};
use vetogate_gate::Helper;
use vetogate_hosts::Host;
use vetogate_policy::sections::sandbox::PathAccess;
use vetogate_policy::{PolicyScope, Zone};
use vetogate_sys::{Disk, System};

use super::builder::SandboxInputs;
use crate::{Error, PlannedPaths, ProjectSurvey};

impl<'a> SandboxInputs<'a> {
    /// For a command that starts in `cwd`, with the rights of the manifest `agent`.
    pub fn at(
        system: &'a System,
        cwd: PathBuf,
        agent: Option<&str>,
        offline: bool,
        hosts: &[Host],
    ) -> Result<Self, Error> {
        let project = project_at(system, &cwd)?.and_then(|it| Some((it.root?, it.name, it.policy)));
        let (root, project, accepted) = project.ok_or(Error::NotGuarded)?;
        if let Some(name) = agent.filter(|name| !accepted.agent_names().contains(*name)) {
            return Err(Error::NoManifest(name.to_owned()));
        }
        // Edits that nobody has accepted can only tighten the sandbox.
        let edited = Sources::read(system, Some(&root))?.compile(system, Some(&root))?.policy;
        let (mut settings, tighter) = (accepted.sandbox(), edited.sandbox());
        settings.offline |= tighter.offline || offline;
        settings.hide.extend(tighter.hide);

        let store = RecordStore::of(system, &accepted, &root);
        let (disk, helper) = (Disk::new(system), Helper(system));
        let plans = LocalPlans::new(
            &disk,
            &accepted,
            Some(&project),
            &root,
            Caching::Off,
            &helper,
            Some(&helper),
        );
        let planned = PlannedPaths(plans.permit_all(&edited)?);
        let mut policies = vec![accepted, edited];
        policies.dedup();
        Ok(Self {
            system,
            projects: other_projects(system, &root)?,
            survey: ProjectSurvey { root, path_access: PathAccess::new(policies, agent) },
            settings,
            planned,
            hosts: hosts.to_vec(),
            cwd,
            decisions: store.folder,
        })
    }
}

/// Each with whether it has a private tier. One whose policy cannot be read is taken to have one.
fn other_projects(system: &System, root: &Path) -> Result<Vec<(PathBuf, bool)>, Error> {
    let is_open = |it: ProjectPolicy| {
        PolicyScope::BOTH.iter().all(|&scope| it.policy.zone(Zone::Private, scope).is_empty())
    };
    let others = Registry::load(system)?.projects.into_iter();
    let others = others.filter(|it| it.root != root && it.root.exists()).map(|other| {
        let project = ProjectPolicy::load(system, &other.id, Some(&other.root)).ok().flatten();
        (other.root, !project.is_some_and(is_open))
    });
    Ok(others.collect())
}

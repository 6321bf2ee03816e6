//! Gathers what the policy and the decisions say about a sandbox that starts here and now.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vetogate_authority::decisions::{PlanRequirements, RecordStore};
use vetogate_authority::{Caching, ProjectPolicy, Registry, Sources, project_at};
use vetogate_gate::plans::{branch_at, is_proven};
use vetogate_hosts::Host;
use vetogate_policy::sections::sandbox::Terrain;
use vetogate_policy::{Policy, Scope, Zone};
use vetogate_sandbox::{PlannedPaths, ProjectSurvey, SandboxInputs};
use vetogate_sys::System;

use crate::setup::current_folder;

pub fn here<'a>(
    system: &'a System,
    agent: Option<&str>,
    offline: bool,
    hosts: &[Host],
) -> Result<SandboxInputs<'a>> {
    let cwd = current_folder()?;
    let project = project_at(system, &cwd)?.and_then(|it| Some((it.root?, it.name, it.policy)));
    let (root, project, accepted) =
        project.context("no accepted policy holds this folder: run `vetogate init`")?;
    if let Some(name) = agent {
        let known = accepted.agent_names();
        ensure!(known.contains(name), "the accepted policy has no manifest `[agent.{name}]`");
    }
    // Edits that nobody has accepted can take away, and give nothing.
    let edited = Sources::read(system, Some(&root))?.compile(system, Some(&root))?.policy;
    let (mut settings, tighter) = (accepted.sandbox(), edited.sandbox());
    settings.offline |= tighter.offline || offline;
    settings.hide.extend(tighter.hide);

    let store = RecordStore::of(system, &accepted, &root);
    let quorum = accepted.zone_quorum().and(edited.zone_quorum());
    let requirements =
        PlanRequirements { quorum, ..PlanRequirements::of(&accepted, &project, system.now()) };
    let planned = planned(system, &store, &accepted, &requirements)?;
    let mut policies = vec![accepted, edited];
    policies.dedup();
    Ok(SandboxInputs {
        system,
        projects: other_projects(system, &root)?,
        survey: ProjectSurvey { root, terrain: Terrain::new(policies, agent) },
        settings,
        planned,
        hosts: hosts.to_vec(),
        cwd,
        decisions: store.folder,
    })
}

/// The paths of the plans and overrides that stand on the branch at hand.
fn planned(
    system: &System,
    store: &RecordStore<'_>,
    policy: &Policy,
    requirements: &PlanRequirements,
) -> Result<PlannedPaths> {
    let (all, branch) = (store.read()?, branch_at(system, &store.root));
    let signed = all.records().iter().filter(|record| {
        record.terms().branch() == Some(&branch) && all.standing(record, requirements).is_ok()
    });
    let mut patterns: Vec<_> = signed.flat_map(|record| owned(record.terms().paths())).collect();
    let repository = store.is_outside.then(|| store.project_name());
    for draft in
        all.drafts().iter().filter(|it| is_proven(store, policy, &it.name, Caching::Off).is_ok())
    {
        let paths = draft.sheet().map(|sheet| owned(sheet.terms().paths())).unwrap_or_default();
        // A pattern is among the paths that it names.
        let stands = paths.iter().any(|pattern| {
            let path = pattern.trim_start_matches('/');
            let sheets = all.sheets_for(repository.as_deref(), &branch, path, requirements);
            sheets.iter().any(|it| it.name == draft.name)
        });
        patterns.extend(paths.into_iter().filter(|_| stands));
    }
    Ok(PlannedPaths(patterns))
}

fn owned(patterns: Vec<&str>) -> Vec<String> {
    patterns.into_iter().map(str::to_owned).collect()
}

/// Each with whether it has a private tier, which counts as so while its policy cannot be read.
fn other_projects(system: &System, root: &Path) -> Result<Vec<(PathBuf, bool)>> {
    let is_open = |it: ProjectPolicy| {
        Scope::BOTH.iter().all(|&scope| it.policy.zone(Zone::Private, scope).is_empty())
    };
    let others = Registry::load(system)?.projects.into_iter();
    let others = others.filter(|it| it.root != root && it.root.exists()).map(|other| {
        let project = ProjectPolicy::load(system, &other.id, Some(&other.root)).ok().flatten();
        (other.root, !project.is_some_and(is_open))
    });
    Ok(others.collect())
}

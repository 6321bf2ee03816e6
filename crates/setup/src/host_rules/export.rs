//! A policy as rules that a host enforces itself.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::{Sources, project_at};
use vetogate_hosts::rules::{Export, ProjectFolders};
use vetogate_hosts::{HOOK, Host};
use vetogate_policy::portable::{LeftOut, Portable, PortableRule, PortableTarget};
use vetogate_policy::{Policy, PolicyScope, built_in_rules};
use vetogate_sys::System;

#[derive(Serialize)]
pub struct HostExport {
    pub host: Host,
    #[serde(flatten)]
    pub export: Export,
}

/// The hosts' rules for the project at `root`.
pub struct Translation {
    pub hosts: Vec<HostExport>,
    /// What no host is given.
    pub left_out: Vec<LeftOut>,
    pub notes: Vec<String>,
}

impl Translation {
    pub fn of(system: &System, root: &Path, hosts: &[Host], standalone: bool) -> Result<Self> {
        let mut notes = Vec::new();
        let policy = policy(system, root, &mut notes)?;
        let Portable { bars, left_out } = choose(&policy, standalone, system.now());
        let folders = ProjectFolders { home: &system.home, root };
        let hosts = hosts.iter().map(|host| HostExport::new(*host, &bars, folders)).collect();
        Ok(Self { hosts, left_out, notes })
    }

    /// Writing this takes an earlier export out.
    pub fn empty(hosts: &[Host]) -> Self {
        let hosts = hosts.iter().map(|&host| HostExport { host, export: Export::default() });
        Self { hosts: hosts.collect(), left_out: Vec::new(), notes: Vec::new() }
    }
}

/// The accepted policy where there is one, so that an edit alone takes no rule from a host.
fn policy(system: &System, root: &Path, notes: &mut Vec<String>) -> Result<Policy> {
    let written = Sources::read(system, Some(root)).and_then(|it| it.compile(system, Some(root)));
    let Some(accepted) = project_at(system, root)?.filter(|it| it.root.is_some()) else {
        return Ok(written?.policy);
    };
    if !written.is_ok_and(|written| written.policy == accepted.policy) {
        notes.push("This is the accepted policy. The files differ from it: run `vetogate policy accept`, and export again.".to_owned());
    }
    Ok(accepted.policy)
}

/// What to export, and what no host is given. Without `standalone`, that is only the hard denies.
fn choose(policy: &Policy, standalone: bool, now: Timestamp) -> Portable {
    let Portable { bars, mut left_out } = policy.portable(&[PolicyScope::Project], now);
    let (mut bars, held): (Vec<_>, Vec<_>) =
        bars.into_iter().partition(|bar| bar.hard || standalone);
    let mut leave = |rules: BTreeSet<&str>, reason: &str| {
        let rule = Vec::from_iter(rules).join(", ");
        left_out.extend((!rule.is_empty()).then(|| LeftOut { rule, reason: reason.to_owned() }));
    };
    leave(
        held.iter().map(|bar| bar.rule.as_str()).collect(),
        "not hard denies, so they take --standalone",
    );
    leave(
        bars.iter().filter(|bar| bar.excepted).map(|bar| bar.rule.as_str()).collect(),
        "an exception would take an allow rule, so the host asks about the excepted calls too",
    );
    let outside: Vec<_> = bars.iter().filter_map(outside_the_project).collect();
    bars.extend(outside);
    Portable { bars, left_out }
}

/// In a user's own rule, `/srv/**` also matches from the machine's root, so that form is added.
fn outside_the_project(bar: &PortableRule) -> Option<PortableRule> {
    let outside = |path: &str| {
        let first = path.strip_prefix('/')?.split('/').next()?;
        let is_written = built_in_rules().all(|rule| rule.id != bar.rule);
        (is_written && Path::new("/").join(first).is_dir()).then(|| format!("/{path}"))
    };
    let what = match &bar.what {
        PortableTarget::Read(path) => PortableTarget::Read(outside(path)?),
        PortableTarget::Write(path) => PortableTarget::Write(outside(path)?),
        _ => return None,
    };
    Some(PortableRule { what, ..bar.clone() })
}

impl HostExport {
    fn new(host: Host, bars: &[PortableRule], folders: ProjectFolders<'_>) -> Self {
        let mut export = Export::default();
        (host.rules().export)(&mut export, bars, folders);
        let has_hook = folders.settings(host.locations()).any(|(_, settings)| {
            settings.get("hooks").is_some_and(|hooks| hooks.to_string().contains(HOOK))
        });
        if has_hook && bars.iter().any(|bar| !bar.hard) {
            let title = host.title();
            export.notes.push(format!("The hook is installed, and {title}'s own rules stop a call even after you have signed it."));
        }
        Self { host, export }
    }
}

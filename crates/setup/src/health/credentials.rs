//! Credentials are outside the repository, and closed to other users.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};
use vetogate_effects::PUBLISH_LOCKS;
use vetogate_gate::DiskFacts;
use vetogate_hosts::Host;
use vetogate_policy::{Policy, PolicyScope, may_be_secret};
use vetogate_sys::Version;
use vetogate_sys::files::{load_json, read_text, resolved, store_json};
use vetogate_text::counted;

use super::exemptions::git;
use crate::checked_folder::CheckedFolder;
use crate::report::{self, HealthCheck};

const TOPIC: &str = "credentials";

/// The mode of each credential at the last run.
#[derive(Serialize, Deserialize)]
struct CredentialModes {
    version: Version,
    modes: BTreeMap<String, u32>,
}

pub fn check(checked: &CheckedFolder, policy: &Policy) -> Result<Vec<HealthCheck>> {
    let system = &checked.system;
    let listed = PolicyScope::BOTH.into_iter().flat_map(|scope| &policy.health(scope).credentials);
    let mut paths: Vec<PathBuf> = listed
        .map(|path| match path.strip_prefix("~/") {
            Some(rest) => system.home.join(rest),
            None => checked.folder().join(path),
        })
        .collect();
    let own = WalkBuilder::new(system.state.keys()).standard_filters(false).build().flatten();
    let own = own.map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    paths.extend(own.filter(|path| path.extension().is_none_or(|it| it != "pub" && it != "lock")));

    let record = report::folder(system, checked.root.as_deref()).join("credentials.json");
    let before = load_json::<CredentialModes>(&record)?.map(|seen| seen.modes).unwrap_or_default();
    let mut seen = CredentialModes { version: Version, modes: BTreeMap::new() };
    let mut checks = Vec::new();
    for path in &paths {
        let name = checked.name(path);
        match (mode_of(checked, path, &name), before.get(&name)) {
            (Err(failure), _) => checks.push(failure),
            (Ok(mode), earlier) => {
                checks.extend(earlier.filter(|earlier| **earlier != mode).map(|earlier| {
                    let what = format!("The mode of {name} has gone from {earlier:o} to {mode:o}.");
                    HealthCheck::advice(TOPIC, what, "Find out what changed it, unless you did.")
                }));
                seen.modes.insert(name, mode);
            }
        }
    }
    store_json(&record, &seen)?;
    if checks.is_empty() && !paths.is_empty() {
        let what = format!(
            "Outside the project, and yours alone: {}.",
            counted(paths.len(), "credential")
        );
        checks.push(HealthCheck::ok(TOPIC, what));
    }
    checks.extend(tracked(checked));
    Ok(checks)
}

fn mode_of(checked: &CheckedFolder, path: &Path, name: &str) -> Result<u32, HealthCheck> {
    let fail =
        |what: &str, remedy: &str| Err(HealthCheck::fail(TOPIC, format!("{name} {what}."), remedy));
    let file = match path.metadata() {
        Ok(file) => file,
        Err(error) => {
            return fail(
                &format!("cannot be found: {error}"),
                "Restore it, or correct `health.credentials`.",
            );
        }
    };
    let (mode, real) = (file.mode() & 0o777, resolved(path));
    if checked.root.as_ref().is_some_and(|root| real.starts_with(root)) {
        fail(
            "is inside the project",
            "Move it out, and name its new place in `health.credentials`.",
        )
    } else if file.uid() != rustix::process::geteuid().as_raw() {
        fail("belongs to another user", "Make it yours with `chown`.")
    } else if mode & 0o077 != 0 {
        fail(&format!("is open to other users, with mode {mode:o}"), "Run `chmod go=` on it.")
    } else {
        Ok(mode)
    }
}

/// Whether this is a file of publish locks that `init` wrote, with nothing added.
fn holds_only_locks(path: &Path) -> bool {
    let is_lock =
        |line: &str| line.strip_suffix("=0").is_some_and(|it| PUBLISH_LOCKS.contains(&it));
    let is_own = |line: &str| is_lock(line) || line.starts_with("# vetogate:");
    Host::ALL.iter().filter_map(|host| host.installer().locks_file).any(|it| path.ends_with(it))
        && read_text(path, 1024).is_ok_and(|text| text.lines().all(is_own))
}

/// Files in git that are named like secrets. Only advice, since a test's fake key looks the same.
fn tracked(checked: &CheckedFolder) -> Option<HealthCheck> {
    let names = git(checked, &["ls-files", "-z"])?;
    let facts = DiskFacts::new(&checked.system);
    let secrets: Vec<_> = names
        .split_terminator('\0')
        .filter(|name| {
            may_be_secret(
                &facts,
                &checked.folder().join(name),
                &format!("/{}", name.to_lowercase()),
            )
        })
        .filter(|name| !holds_only_locks(&checked.folder().join(name)))
        .collect();
    let what = format!(
        "Git tracks {} named like a secret, such as {}.",
        counted(secrets.len(), "file"),
        secrets.first()?
    );
    Some(HealthCheck::advice(
        TOPIC,
        what,
        "If one is real, replace it and keep the new one outside the repository.",
    ))
}

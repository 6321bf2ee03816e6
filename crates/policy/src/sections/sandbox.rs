//! `sandbox`: what a confined program can reach.

mod path_access;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use vetogate_effects::{MachineFacts, Unknown, hosts};

use crate::file_kinds::secrets;
use crate::layout::CACHES;
use crate::policy::Layer;
use crate::syntax::error::Mistake;
use crate::syntax::patterns;
use crate::syntax::values::Patterns;
use crate::table::RuleField;
use crate::{BuiltIn, Policy, PolicyChanges, PolicyScope};

pub use crate::policy::sections::sandbox::Section;
pub use path_access::{AccessLevel, Anchor, PathAccess, may_reach_into};

pub(crate) const RULES: &[BuiltIn] = &[];

/// The folders of a home in which tools keep their settings.
const SETTINGS_FOLDERS: [&str; 5] =
    ["", ".config", ".cache", ".local/share", "Library/Application Support"];
/// Browser profiles hold logins. The sandbox hides them, though the hook does not list them as
/// secrets.
const BROWSER_PROFILES: [&str; 7] = [
    ".mozilla",
    ".config/chromium",
    ".config/google-chrome",
    ".config/BraveSoftware",
    "Library/Application Support/Firefox",
    "Library/Application Support/Google/Chrome",
    "Library/Cookies",
];

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "sandbox"))]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {
    /// `false` cuts the network.
    network: Option<bool>,
    /// More folders outside the project that can be written, from `~/` or `/`.
    write: Option<Patterns>,
    /// More files and folders that are absent, from `~/` or `/`.
    hide: Option<Patterns>,
    /// Credential stores and sockets that stay within reach, from `~/` or `/`.
    expose: Option<Patterns>,
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    Ok(Section {
        offline: form.network == Some(false),
        write: plain_paths(form.write.as_ref())?,
        hide: plain_paths(form.hide.as_ref())?,
        expose: plain_paths(form.expose.as_ref())?,
    })
}

fn plain_paths(written: Option<&Patterns>) -> Result<Vec<String>, Mistake> {
    let paths = patterns::list(RuleField::Path, written)?;
    let is_plain = |path: &String| {
        (path.starts_with("~/") || path.starts_with('/')) && !path.contains(path_access::WILDCARDS)
    };
    match written {
        Some(Patterns(place)) if !paths.iter().all(is_plain) => {
            Err(Mistake::at(place, "write whole paths from `~/` or `/`, without wildcards"))
        }
        _ => Ok(paths),
    }
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    let (old, new) = (old.sandbox(), new.sandbox());
    if old.offline != new.offline {
        let verb = if new.offline { "cuts" } else { "restores" };
        changes.add(new.offline, format!("{verb} the sandbox's network"));
    }
    let lists = [
        ("write", &old.write, &new.write, false),
        ("expose", &old.expose, &new.expose, false),
        ("hide", &old.hide, &new.hide, true),
    ];
    for (key, old, new, more_is_tighter) in lists {
        for path in new.iter().filter(|path| !old.contains(path)) {
            changes.add(more_is_tighter, format!("adds `{path}` to `sandbox.{key}`"));
        }
        for path in old.iter().filter(|path| !new.contains(path)) {
            changes.add(!more_is_tighter, format!("removes `{path}` from `sandbox.{key}`"));
        }
    }
}

impl Policy {
    /// The two policy files combined. What either one hides, or a cut network, stays so.
    pub fn sandbox(&self) -> Section {
        let [user, project] = PolicyScope::BOTH.map(|scope| &self.layer(scope).sections.sandbox);
        Section {
            offline: user.offline || project.offline,
            write: [&*user.write, &project.write].concat(),
            hide: [&*user.hide, &project.hide].concat(),
            expose: [&*user.expose, &project.expose].concat(),
        }
    }
}

/// A path of this section, on this machine.
pub fn path_from(written: &str, home: &Path) -> PathBuf {
    home.join(written.strip_prefix("~/").unwrap_or(written))
}

/// The folders that tools fill again by themselves, present or not.
pub fn tool_caches(home: &Path) -> impl Iterator<Item = PathBuf> {
    CACHES.split(' ').map(|cache| home.join(cache))
}

/// Where a user's credentials may be, present or not.
pub fn credential_stores(facts: &dyn MachineFacts) -> Result<Vec<PathBuf>, Unknown> {
    let home = facts.home();
    let stores = secrets::STORES.iter().map(|(store, _)| store.trim_end_matches('/'));
    let mut paths: Vec<_> = BROWSER_PROFILES.iter().map(|profile| home.join(profile)).collect();
    for known in stores.chain(secrets::ENDINGS.iter().copied()) {
        let name = known.trim_start_matches('/');
        let folders = SETTINGS_FOLDERS.iter().take(if name.starts_with('.') { 1 } else { 5 });
        paths.extend(folders.map(|folder| home.join(folder).join(name)));
    }
    for host in hosts::ALL {
        paths.extend(host.logins.iter().map(|login| home.join(host.folder).join(login)));
    }
    let loose = facts.list(home)?.into_iter().map(|(name, _)| home.join(name));
    let of_builds = secrets::BUILD_SETTINGS.map(|it| home.join(it.trim_start_matches('/')));
    paths.extend(loose.chain(of_builds).filter(|file| {
        secrets::may_be_secret(facts, file, &file.to_string_lossy().to_lowercase())
    }));
    Ok(paths)
}

//! Code that is named by a URL or a git address, and so comes from no registry.

use std::path::Path;

use vetogate_text::listed;

use crate::address::{host_of, is_local};
use crate::analysis::{Analysis, Process};
use crate::paths::joined;
use crate::roles;
use crate::verbs::fits_any;
use crate::{Dismiss, Effect, EffectKind, GitQuestion, Operation, OperationKind, word};

/// How package managers name a repository on a forge, and the host that each stands for.
const FORGES: [(&str, &str); 5] = [
    ("github:", "github.com"),
    ("gist:", "gist.github.com"),
    ("gitlab:", "gitlab.com"),
    ("bitbucket:", "bitbucket.org"),
    ("sourcehut:", "git.sr.ht"),
];

impl Analysis<'_> {
    /// Records that a package or a script is installed or run, if it comes from an address.
    pub fn loads_package(&mut self, package: &str, process: &Process) {
        let is_shorthand = || {
            let name = without_alias(package);
            // With a dot it may as well be a file that is yet to be made.
            let may_be_file = || {
                let folder = self.path(&process.cwd, name.split('/').next().unwrap_or_default());
                self.entry(&folder).is_some() || self.entry(Path::new(&process.cwd)).is_none()
            };
            is_owner_and_name(name)
                && !(name.split('#').next().is_some_and(|it| it.contains('.')) && may_be_file())
                && listed(roles::WITH_SHORTHAND, self.last_started())
                && self.entry(&self.path(&process.cwd, package)).is_none()
        };
        let host = host_in(package).or_else(|| is_shorthand().then(|| "github.com".to_owned()));
        match host {
            Some(host) => self.outside_code(&host, Some(word::label(without_credentials(package)))),
            None if package.contains(['/', '.']) => {
                self.runs_download(&joined(&process.cwd, package))
            }
            None => {}
        }
    }

    /// Records that a file is run, if the same call has downloaded or cloned it.
    pub fn runs_download(&mut self, file: &Path) {
        // A project's own script may run what it downloads.
        let may_be_new = !self.mode.lenient
            && self.planned.changes() > 0
            && file.ancestors().any(|it| self.latest(it).is_some());
        if !may_be_new || !self.spend(self.effects.len() / 8) {
            return;
        }
        let same_command =
            |one: &Effect, other: &Effect| one.origin.commands == other.origin.commands;
        let host = self.effects.chunk_by(same_command).find_map(|command| {
            let makes_file = command.iter().any(|effect| {
                matches!(&effect.kind, EffectKind::Write { target, .. } if file.starts_with(&target.path))
            });
            command.iter().filter(|_| makes_file).find_map(|effect| match &effect.kind {
                EffectKind::Fetch { host } => Some(host.clone()),
                _ => None,
            })
        });
        if let Some(host) = host.filter(|_| !self.is_in_own_clone(file)) {
            self.outside_code(&host, None);
        }
    }

    /// Whether the file is in a clone that the call makes of the project's own remote.
    fn is_in_own_clone(&self, file: &Path) -> bool {
        const KEY: &str = "remote.origin.url";
        let bare = |address: &str| address.trim_end_matches(".git").to_owned();
        let own = || {
            let root = self.facts.repository(&self.start_folder)?.root;
            let answer = self.facts.git(&root, GitQuestion::Setting(KEY));
            answer.or_dismiss("the clone then counts as a stranger's")??.pop()
        };
        let clone = file.ancestors().find_map(|folder| self.git.trees.get(folder));
        let origin = clone.and_then(|tree| tree.settings.iter().find(|(key, _)| key == KEY));
        origin.is_some_and(|(_, address)| own().is_some_and(|own| bare(&own) == bare(address)))
    }

    fn outside_code(&mut self, host: &str, target: Option<String>) {
        if !is_local(host) {
            let host = word::display(host);
            let says = format!("runs or installs code from {host}");
            let operation = Operation::new(OperationKind::OutsideCode, says);
            self.emit(Operation { host: Some(host), target, ..operation }.into());
        }
    }
}

/// The address may follow a name, as in `tool @ git+https://…` and `tool@github:owner/name`.
pub(crate) fn host_in(package: &str) -> Option<String> {
    if let Some((before, _)) = package.split_once("://") {
        let scheme = before.rsplit(|it: char| !it.is_ascii_alphabetic()).next()?;
        return Some(host_of(package.get(before.len() - scheme.len()..)?));
    }
    let on_forge =
        FORGES.iter().find(|(prefix, _)| package.split('@').any(|it| it.starts_with(prefix)));
    on_forge
        .map(|(_, host)| (*host).to_owned())
        .or_else(|| fits_any("*git@*:*", package).then(|| host_of(package)))
}

/// What follows `alias@`. The `@` of a scope has no name before it.
fn without_alias(package: &str) -> &str {
    package.rsplit_once('@').filter(|(alias, _)| !alias.is_empty()).map_or(package, |it| it.1)
}

pub(crate) fn is_owner_and_name(package: &str) -> bool {
    let is_name = |it: &str| {
        it.starts_with(|first: char| first.is_ascii_alphanumeric())
            && it.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    let repository = package.split('#').next().unwrap_or_default();
    repository.split_once('/').is_some_and(|(owner, name)| {
        is_name(owner)
            && !owner.contains('.')
            && is_name(name)
            && !fits_any("*.tgz *.tar *.tar.gz", name)
    })
}

/// An address from its host on, so that no token in it is shown or stored.
fn without_credentials(package: &str) -> &str {
    let Some((_, rest)) = package.split_once("://") else { return package };
    let authority = rest.find('/').unwrap_or(rest.len());
    let start = rest.get(..authority).and_then(|it| it.rfind('@')).map_or(0, |at| at + 1);
    rest.get(start..).and_then(|it| it.split('?').next()).unwrap_or_default()
}

//! Rules for the project, its repository, and the other guarded projects.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use vetogate_hosts::Host;
use vetogate_policy::sections::sandbox::AccessLevel;
use vetogate_sys::files;

use super::builder::{RulesBuilder, SandboxInputs, access_to};
use crate::rules::PathRule;
use crate::survey::{self, Boundary, FileKind};
use crate::{Access, Error, ProjectSurvey};

impl RulesBuilder<'_> {
    /// Only this project is searched for private files, so another project or worktree that may
    /// hold some is hidden whole.
    pub(super) fn other_projects(&mut self, shared_git: Option<&Path>) {
        let SandboxInputs { survey, projects, .. } = self.inputs;
        let hides_private =
            survey.path_access.has_private_tier() && !survey.path_access.reads_private();
        let worktrees = shared_git.filter(|_| hides_private).map(worktrees).unwrap_or_default();
        let worktrees = worktrees.into_iter().filter(|top| !survey.root.starts_with(top));
        for (root, is_private) in projects.iter().cloned().chain(worktrees.map(|it| (it, true))) {
            self.rules.narrow(&root, if is_private { Access::Absent } else { Access::Read });
        }
    }

    pub(super) fn project(&mut self, git: Option<&(PathBuf, PathBuf)>) -> Result<(), Error> {
        let SandboxInputs { system, survey, planned, decisions, .. } = self.inputs;
        self.reserve_in_project()?;
        if let Some((own, shared)) = git {
            self.placeholders.make(&shared.join("hooks"), None)?;
            // With this file git would take its settings from another folder.
            self.placeholders.make(&shared.join("commondir"), Some("./\n"))?;
            if !shared.starts_with(&survey.root) {
                self.rules.set(shared, Access::Write);
                for name in
                    ["hooks", "config", "config.worktree", "commondir", "modules", "worktrees"]
                {
                    self.rules.narrow(&shared.join(name), Access::Read);
                }
                self.rules.set(own, Access::Write);
                for name in ["commondir", "gitdir", "config.worktree"] {
                    self.rules.narrow(&own.join(name), Access::Read);
                }
            }
        }
        let mut boundaries = survey::boundaries(system, survey);
        planned.apply(&survey.root, &mut boundaries);
        let (links, real): (Vec<_>, Vec<_>) =
            boundaries.into_iter().partition(|(_, found)| found.kind == FileKind::Link);
        for (path, Boundary { level, kind }) in real {
            let path: PathBuf = survey.root.join(path).components().collect();
            // Paths in a nested project keep the rules of `other_projects`.
            let mut above = path.ancestors().take_while(|folder| *folder != survey.root);
            let is_settled =
                above.any(|it| self.inputs.projects.iter().any(|(root, _)| root == it));
            if !is_settled {
                self.rules.insert(
                    path,
                    PathRule { access: access_to(level), is_folder: kind == FileKind::Folder },
                );
            }
        }
        for (path, Boundary { level, .. }) in links {
            if ![AccessLevel::Open, AccessLevel::Closed].contains(&level) {
                self.rules.narrow(&survey.root.join(path), access_to(level));
            }
        }
        if decisions.starts_with(&survey.root) {
            self.placeholders.make(decisions, None)?;
        }
        self.rules.narrow(decisions, Access::Read);
        Ok(())
    }

    /// Only existing paths can be mounted. So this makes placeholders for protected paths that the
    /// agent could otherwise create, and for writable folders inside read-only ones.
    fn reserve_in_project(&mut self) -> Result<(), Error> {
        let SandboxInputs {
            survey: ProjectSurvey { root, path_access }, cwd, hosts, system, ..
        } = self.inputs;
        let here = cwd.strip_prefix(root).ok().filter(|_| !hosts.is_empty());
        // A client that has never run here would first ask whether to trust the folder.
        let is_used = |host: &Host| hosts.contains(host) || host.user_folder(&system.home).exists();
        let used = Host::ALL.into_iter().filter(is_used).map(Host::folder_name);
        let always = Host::ALL.into_iter().flat_map(|host| host.sandbox().loaded_untrusted);
        let names: BTreeSet<_> = used.chain(always.copied()).collect();
        let folders = here.into_iter().chain([Path::new("")]);
        let settings = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
        let anchors = path_access.anchors().into_iter();
        let anchors =
            anchors.filter(|it| !it.is_in_home && (it.is_folder || it.level != AccessLevel::Open));
        let is_planned = |path: &Path| self.inputs.planned.covers(path);
        let paths = anchors.map(|anchor| anchor.path).filter(|it| !is_planned(it)).chain(settings);
        for path in paths.collect::<Vec<_>>() {
            let is_open =
                |path: &Path| path_access.level(&self.facts, path, true) == AccessLevel::Open;
            let absolute = root.join(&path);
            let Some(there) = absolute.ancestors().find(|it| it.symlink_metadata().is_ok()) else {
                continue;
            };
            let is_needed = there != absolute
                && there.is_dir()
                && files::resolved(there) == there
                && there.strip_prefix(root).is_ok_and(|there| is_open(there) != is_open(&path));
            if is_needed {
                self.placeholders.make(&absolute, None)?;
            }
        }
        Ok(())
    }
}

/// The top of each work tree of a repository.
fn worktrees(shared: &Path) -> Vec<PathBuf> {
    let linked = files::children(&shared.join("worktrees")).unwrap_or_default();
    let pointers = linked.iter().filter_map(|it| fs::read_to_string(it.join("gitdir")).ok());
    let pointers = pointers.map(|text| PathBuf::from(text.trim_end())).chain([shared.to_owned()]);
    pointers
        .filter(|it| it.ends_with(".git"))
        .filter_map(|it| it.parent().map(Path::to_owned))
        .collect()
}

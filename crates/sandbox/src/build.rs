//! From a policy and this machine to a plan.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use vetogate_gate::DiskFacts;
use vetogate_hosts::Host;
use vetogate_policy::sections::sandbox::{
    Ground, Section, credential_stores, path_from, tool_caches,
};
use vetogate_sys::{System, files};

use crate::clients::{OF_CLAUDE, files_of, scripts_in};
use crate::placeholders::Placeholders;
use crate::rules::PathRule;
use crate::survey::{Boundary, FileKind};
use crate::{Access, AccessRules, Error, PlannedPaths, ProjectSurvey, history, sockets};

/// What a confined `vetogate explain` or `review` reads of the state folder.
const READABLE_STATE: [&str; 2] = ["accepted", "projects.json"];

/// All that a plan is made from.
pub struct SandboxInputs<'a> {
    pub system: &'a System,
    pub survey: ProjectSurvey,
    pub settings: Section,
    pub planned: PlannedPaths,
    /// The clients that are to run, with their folders and their logins.
    pub hosts: Vec<Host>,
    pub cwd: PathBuf,
    pub decisions: PathBuf,
    /// The roots of the other guarded projects, each with whether it has a private tier.
    pub projects: Vec<(PathBuf, bool)>,
}

/// The placeholders stay for as long as this lives.
pub struct Sandbox {
    pub rules: AccessRules,
    /// For the process that serves the sandbox. It sees what the agent sees, so that it cannot be
    /// made to quote a private file, and it alone can write the state.
    pub broker: AccessRules,
    /// The repository holds private files, and so is absent.
    pub hides_git: bool,
    /// What to set in the environment, or with `None` to remove.
    pub variables: BTreeMap<&'static str, Option<OsString>>,
    _placeholders: Placeholders,
}

struct RulesBuilder<'a> {
    inputs: &'a SandboxInputs<'a>,
    facts: DiskFacts<'a>,
    rules: AccessRules,
    placeholders: Placeholders,
}

impl Sandbox {
    /// Gives first and takes away afterwards, so that nothing given can undo a protection.
    pub fn new(inputs: &SandboxInputs<'_>) -> Result<Self, Error> {
        let SandboxInputs { system, survey, .. } = inputs;
        let mut builder = RulesBuilder {
            inputs,
            facts: DiskFacts::new(system, None),
            rules: AccessRules { offline: inputs.settings.offline, ..AccessRules::default() },
            placeholders: Placeholders::open(system)?,
        };
        let git = builder.facts.git_folders(&survey.root);
        builder.system_and_home();
        builder.other_projects(git.as_ref().map(|(_, shared)| shared.as_path()));
        builder.clients()?;
        builder.project(git.as_ref())?;
        builder.hide_credentials_and_sockets();
        builder.own_files()?;
        builder.ensure_settings_show()?;

        let RulesBuilder { mut rules, placeholders, .. } = builder;
        let mut broker = AccessRules { offline: false, nests: true, ..rules.clone() };
        let state = files::resolved(system.state.path());
        broker.by_path.retain(|path, _| !path.starts_with(&state));
        broker.set(system.state.path(), Access::Write);
        if broker.access(&inputs.decisions) == Access::Read && !inputs.decisions.is_symlink() {
            broker.set(&inputs.decisions, Access::Write);
        }
        let keys = files::children(&system.state.keys())?;
        for key in
            keys.iter().filter(|it| it.is_file() && it.extension().is_none_or(|it| it != "pub"))
        {
            broker.narrow(key, Access::Absent);
        }
        let shared = git.map(|(_, shared)| shared);
        let holder = shared.as_ref().filter(|shared| {
            survey.terrain.has_private_tier() && history::holds_private(system, survey, shared)
        });
        holder.iter().for_each(|shared| rules.narrow(shared, Access::Absent));
        // An absent folder costs a fifth of a read-only one, and looks just as empty. A program
        // could reopen it and fill it for itself, so this is not done where a client would read it.
        for folder in placeholders.made().iter().filter(|_| inputs.hosts.is_empty()) {
            if let Some(rule) = rules.by_path.get_mut(folder).filter(|it| it.is_folder)
                && rule.access == Access::Read
            {
                rule.access = Access::Absent;
            }
        }
        Ok(Self {
            variables: variables(&rules),
            hides_git: holder.is_some(),
            rules,
            broker,
            _placeholders: placeholders,
        })
    }
}

impl RulesBuilder<'_> {
    fn system_and_home(&mut self) {
        let SandboxInputs { system, settings, survey, .. } = self.inputs;
        let (home, rules) = (&system.home, &mut self.rules);
        if cfg!(target_os = "linux") {
            rules.set(Path::new("/run"), Access::Fresh);
            // It often leads into /run.
            rules.set(Path::new("/etc/resolv.conf"), Access::Read);
        }
        let temporary = env::var_os("TMPDIR").map(|it| files::resolved(Path::new(&it)));
        let temporary = temporary.filter(|it| it.is_absolute() && !home.starts_with(it));
        for scratch in ["/tmp", "/var/tmp"].map(PathBuf::from) {
            rules.set(&scratch, Access::Write);
        }
        // The home may itself lie in a scratch folder.
        rules.set(home, Access::Read);
        let extra = settings.write.iter().map(|path| path_from(path, home));
        for folder in temporary.into_iter().chain(tool_caches(home)).chain(extra) {
            if !files::resolved(&folder).starts_with(&survey.root) {
                rules.set(&folder, Access::Write);
            }
        }
        let anchors = survey.terrain.anchors().into_iter().filter(|anchor| anchor.is_in_home);
        for anchor in anchors {
            match access_to(anchor.ground) {
                Access::Write => rules.set(&home.join(anchor.path), Access::Write),
                less => rules.narrow(&home.join(anchor.path), less),
            }
        }
    }

    /// Nothing else is searched for private files, so what may hold some is absent as a whole.
    fn other_projects(&mut self, shared_git: Option<&Path>) {
        let SandboxInputs { survey, projects, .. } = self.inputs;
        let hides_private = survey.terrain.has_private_tier() && !survey.terrain.reads_private();
        let worktrees = shared_git.filter(|_| hides_private).map(worktrees).unwrap_or_default();
        let worktrees = worktrees.into_iter().filter(|top| !survey.root.starts_with(top));
        for (root, is_private) in projects.iter().cloned().chain(worktrees.map(|it| (it, true))) {
            self.rules.narrow(&root, if is_private { Access::Absent } else { Access::Read });
        }
    }

    fn clients(&mut self) -> Result<(), Error> {
        let SandboxInputs { system, hosts, survey, .. } = self.inputs;
        for host in Host::ALL {
            let (folder, own) = (host.user_folder(&system.home), files_of(host));
            if !hosts.contains(&host) {
                self.rules.narrow(&folder, Access::Read);
                let hides_private = survey.terrain.has_private_tier();
                for name in own.login.iter().chain(own.transcripts.iter().filter(|_| hides_private))
                {
                    self.rules.narrow(&folder.join(name), Access::Absent);
                }
                continue;
            }
            self.placeholders.make(&folder, None)?;
            self.rules.set(&folder, Access::Write);
            for (name, text) in own.settings {
                self.placeholders.make(&folder.join(name), *text)?;
            }
            let names = own.settings.iter().map(|(name, _)| name).chain(own.named);
            for path in names.map(|name| folder.join(name)).chain(scripts_in(&folder)) {
                self.rules.narrow(&path, Access::Read);
            }
            for path in own.fresh.iter().map(|name| folder.join(name)) {
                self.placeholders.make(&path, None)?;
                self.rules.narrow(&path, Access::Fresh);
            }
        }
        Ok(())
    }

    fn project(&mut self, git: Option<&(PathBuf, PathBuf)>) -> Result<(), Error> {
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
        let mut boundaries = survey.boundaries(system);
        planned.apply(&survey.root, &mut boundaries);
        let (links, real): (Vec<_>, Vec<_>) =
            boundaries.into_iter().partition(|(_, found)| found.kind == FileKind::Link);
        for (path, Boundary { ground, kind }) in real {
            let path: PathBuf = survey.root.join(path).components().collect();
            // What lies in another project is settled already.
            let mut above = path.ancestors().take_while(|folder| *folder != survey.root);
            let is_settled =
                above.any(|it| self.inputs.projects.iter().any(|(root, _)| root == it));
            if !is_settled {
                self.rules.insert(
                    path,
                    PathRule { access: access_to(ground), is_folder: kind == FileKind::Folder },
                );
            }
        }
        for (path, Boundary { ground, .. }) in links {
            if ![Ground::Open, Ground::Closed].contains(&ground) {
                self.rules.narrow(&survey.root.join(path), access_to(ground));
            }
        }
        if decisions.starts_with(&survey.root) {
            self.placeholders.make(decisions, None)?;
        }
        self.rules.narrow(decisions, Access::Read);
        Ok(())
    }

    /// Makes what must not be made inside, and the folders that the agent may fill but not make.
    fn reserve_in_project(&mut self) -> Result<(), Error> {
        let SandboxInputs { survey: ProjectSurvey { root, terrain }, cwd, hosts, system, .. } =
            self.inputs;
        let here = cwd.strip_prefix(root).ok().filter(|_| !hosts.is_empty());
        // A client that has never run here would first ask whether to trust the folder.
        let is_used = |host: &Host| hosts.contains(host) || host.user_folder(&system.home).exists();
        let others = [Host::Codex, Host::Gemini].into_iter().filter(is_used);
        let names: Vec<_> = others.map(Host::folder_name).chain(OF_CLAUDE).collect();
        let folders = here.into_iter().chain([Path::new("")]);
        let settings = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
        let anchors = terrain.anchors().into_iter();
        let anchors =
            anchors.filter(|it| !it.is_in_home && (it.is_folder || it.ground != Ground::Open));
        let is_planned = |path: &Path| self.inputs.planned.covers(path);
        let paths = anchors.map(|anchor| anchor.path).filter(|it| !is_planned(it)).chain(settings);
        for path in paths.collect::<Vec<_>>() {
            let is_open = |path: &Path| terrain.ground(&self.facts, path, true) == Ground::Open;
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

    fn hide_credentials_and_sockets(&mut self) {
        let SandboxInputs { system, settings, hosts, survey, .. } = self.inputs;
        let home = &system.home;
        let exposed: Vec<_> = settings.expose.iter().map(|path| path_from(path, home)).collect();
        let own_folders: Vec<_> = hosts.iter().map(|host| host.user_folder(home)).collect();
        // Without its own folder there, a tmux that starts later would be within reach.
        let _ = DirBuilder::new().mode(0o700).create(sockets::tmux_folder());
        let sockets = sockets::known(home).into_iter().chain([sockets::tmux_folder()]);
        let stores = credential_stores(&self.facts).into_iter();
        let before = self.rules.clone();
        for path in stores
            .filter(|store| !own_folders.iter().any(|own| store.starts_with(own)))
            .chain(sockets.filter(|socket| !socket.starts_with(&survey.root)))
        {
            self.rules.narrow(&path, Access::Absent);
        }
        for path in &exposed {
            match before.access(&files::resolved(path)) {
                Access::Absent => {}
                access => self.rules.set(path, access.max(Access::Read)),
            }
        }
        for path in &settings.hide {
            self.rules.narrow(&path_from(path, home), Access::Absent);
        }
    }

    fn own_files(&mut self) -> Result<(), Error> {
        let (system, rules) = (self.inputs.system, &mut self.rules);
        if rules.access(&files::resolved(&system.config)) == Access::Write {
            self.placeholders.make(&system.config, None)?;
        }
        rules.make_read_only(&system.config);
        let own = env::current_exe()?;
        rules.make_read_only(&own);
        rules.make_read_only(&own.with_file_name("vetogate-hook"));
        rules.narrow(system.state.path(), Access::Absent);
        for name in READABLE_STATE {
            rules.set(&system.state.path().join(name), Access::Read);
        }
        Ok(())
    }

    /// A client that finds no settings runs without the hook.
    fn ensure_settings_show(&self) -> Result<(), Error> {
        let SandboxInputs { system, hosts, cwd, survey, .. } = self.inputs;
        let is_near = |file: &PathBuf| {
            let owner = file.ancestors().nth(2);
            owner.is_none_or(|it| {
                it == system.home || it == survey.root || !survey.root.starts_with(it)
            })
        };
        let mut all =
            hosts.iter().flat_map(|host| host.settings_files(&system.home, cwd)).filter(is_near);
        let is_hidden = |file: &PathBuf| {
            file.canonicalize().is_ok_and(|real| self.rules.access(&real) == Access::Absent)
        };
        all.find(is_hidden).map_or(Ok(()), |file| Err(Error::HidesSettings(file)))
    }
}

fn access_to(ground: Ground) -> Access {
    match ground {
        Ground::Open => Access::Write,
        Ground::Red | Ground::Closed | Ground::Fixed => Access::Read,
        Ground::Hidden => Access::Absent,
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

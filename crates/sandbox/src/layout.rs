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

use crate::clients::{OF_CLAUDE, kept_by, scripts_in};
use crate::placeholders::Placeholders;
use crate::plan::Rule;
use crate::survey::{Found, Kind};
use crate::{Access, Error, Opening, Plan, Survey, history, sockets};

/// What a confined `vetogate explain` or `review` reads of the state folder.
const READABLE_STATE: [&str; 2] = ["accepted", "projects.json"];

/// All that a plan is made from.
pub struct Occasion<'a> {
    pub system: &'a System,
    pub survey: Survey,
    pub settings: Section,
    pub opening: Opening,
    /// The clients that are to run, with their folders and their logins.
    pub hosts: Vec<Host>,
    pub cwd: PathBuf,
    pub decisions: PathBuf,
    /// The roots of the other guarded projects, each with whether it has a private tier.
    pub projects: Vec<(PathBuf, bool)>,
}

/// The placeholders stay for as long as this lives.
pub struct Layout {
    pub plan: Plan,
    /// For the process that serves the sandbox. It sees what the agent sees, so that it cannot be
    /// made to quote a private file, and it alone can write the state.
    pub broker: Plan,
    /// The repository holds private files, and so is absent.
    pub hides_git: bool,
    /// What to set in the environment, or with `None` to remove.
    pub variables: BTreeMap<&'static str, Option<OsString>>,
    _placeholders: Placeholders,
}

struct Drafter<'a> {
    occasion: &'a Occasion<'a>,
    facts: DiskFacts<'a>,
    plan: Plan,
    placeholders: Placeholders,
}

impl Layout {
    /// Gives first and takes away afterwards, so that nothing given can undo a protection.
    pub fn new(occasion: &Occasion<'_>) -> Result<Self, Error> {
        let Occasion { system, survey, .. } = occasion;
        let mut drafter = Drafter {
            occasion,
            facts: DiskFacts::new(system, None),
            plan: Plan { offline: occasion.settings.offline, ..Plan::default() },
            placeholders: Placeholders::open(system)?,
        };
        let git = drafter.facts.git_folders(&survey.root);
        drafter.surroundings();
        drafter.other_projects(git.as_ref().map(|(_, shared)| shared.as_path()));
        drafter.clients()?;
        drafter.project(git.as_ref())?;
        drafter.ways_out();
        drafter.own_files()?;
        drafter.ensure_settings_show()?;

        let Drafter { mut plan, placeholders, .. } = drafter;
        let mut broker = Plan { offline: false, nests: true, ..plan.clone() };
        let state = files::resolved(system.state.path());
        broker.rules.retain(|path, _| !path.starts_with(&state));
        broker.set(system.state.path(), Access::Write);
        if broker.access(&occasion.decisions) == Access::Read && !occasion.decisions.is_symlink() {
            broker.set(&occasion.decisions, Access::Write);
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
        holder.iter().for_each(|shared| plan.narrow(shared, Access::Absent));
        // An absent folder costs a fifth of a read-only one, and looks just as empty. A program
        // could reopen it and fill it for itself, so this is not done where a client would read it.
        for folder in placeholders.made().iter().filter(|_| occasion.hosts.is_empty()) {
            if let Some(rule) = plan.rules.get_mut(folder).filter(|it| it.is_folder)
                && rule.access == Access::Read
            {
                rule.access = Access::Absent;
            }
        }
        Ok(Self {
            variables: variables(&plan),
            hides_git: holder.is_some(),
            plan,
            broker,
            _placeholders: placeholders,
        })
    }
}

impl Drafter<'_> {
    fn surroundings(&mut self) {
        let Occasion { system, settings, survey, .. } = self.occasion;
        let (home, plan) = (&system.home, &mut self.plan);
        if cfg!(target_os = "linux") {
            plan.set(Path::new("/run"), Access::Fresh);
            // It often leads into /run.
            plan.set(Path::new("/etc/resolv.conf"), Access::Read);
        }
        let temporary = env::var_os("TMPDIR").map(|it| files::resolved(Path::new(&it)));
        let temporary = temporary.filter(|it| it.is_absolute() && !home.starts_with(it));
        for scratch in ["/tmp", "/var/tmp"].map(PathBuf::from) {
            plan.set(&scratch, Access::Write);
        }
        // The home may itself lie in a scratch folder.
        plan.set(home, Access::Read);
        let extra = settings.write.iter().map(|path| path_from(path, home));
        for folder in temporary.into_iter().chain(tool_caches(home)).chain(extra) {
            if !files::resolved(&folder).starts_with(&survey.root) {
                plan.set(&folder, Access::Write);
            }
        }
        let anchors = survey.terrain.anchors().into_iter().filter(|anchor| anchor.is_in_home);
        for anchor in anchors {
            match access_to(anchor.ground) {
                Access::Write => plan.set(&home.join(anchor.path), Access::Write),
                less => plan.narrow(&home.join(anchor.path), less),
            }
        }
    }

    /// Nothing else is searched for private files, so what may hold some is absent as a whole.
    fn other_projects(&mut self, shared_git: Option<&Path>) {
        let Occasion { survey, projects, .. } = self.occasion;
        let is_shut = survey.terrain.has_private_tier() && !survey.terrain.reads_private();
        let worktrees = shared_git.filter(|_| is_shut).map(worktrees).unwrap_or_default();
        let worktrees = worktrees.into_iter().filter(|top| !survey.root.starts_with(top));
        for (root, is_private) in projects.iter().cloned().chain(worktrees.map(|it| (it, true))) {
            self.plan.narrow(&root, if is_private { Access::Absent } else { Access::Read });
        }
    }

    fn clients(&mut self) -> Result<(), Error> {
        let Occasion { system, hosts, survey, .. } = self.occasion;
        for host in Host::ALL {
            let (folder, kept) = (host.user_folder(&system.home), kept_by(host));
            if !hosts.contains(&host) {
                self.plan.narrow(&folder, Access::Read);
                let is_shut = survey.terrain.has_private_tier();
                for name in kept.login.iter().chain(kept.transcripts.iter().filter(|_| is_shut)) {
                    self.plan.narrow(&folder.join(name), Access::Absent);
                }
                continue;
            }
            self.placeholders.make(&folder, None)?;
            self.plan.set(&folder, Access::Write);
            for (name, text) in kept.settings {
                self.placeholders.make(&folder.join(name), *text)?;
            }
            let names = kept.settings.iter().map(|(name, _)| name).chain(kept.named);
            for path in names.map(|name| folder.join(name)).chain(scripts_in(&folder)) {
                self.plan.narrow(&path, Access::Read);
            }
            for path in kept.fresh.iter().map(|name| folder.join(name)) {
                self.placeholders.make(&path, None)?;
                self.plan.narrow(&path, Access::Fresh);
            }
        }
        Ok(())
    }

    fn project(&mut self, git: Option<&(PathBuf, PathBuf)>) -> Result<(), Error> {
        let Occasion { system, survey, opening, decisions, .. } = self.occasion;
        self.reserve_in_project()?;
        if let Some((own, shared)) = git {
            self.placeholders.make(&shared.join("hooks"), None)?;
            // With this file git would take its settings from another folder.
            self.placeholders.make(&shared.join("commondir"), Some("./\n"))?;
            if !shared.starts_with(&survey.root) {
                self.plan.set(shared, Access::Write);
                for name in
                    ["hooks", "config", "config.worktree", "commondir", "modules", "worktrees"]
                {
                    self.plan.narrow(&shared.join(name), Access::Read);
                }
                self.plan.set(own, Access::Write);
                for name in ["commondir", "gitdir", "config.worktree"] {
                    self.plan.narrow(&own.join(name), Access::Read);
                }
            }
        }
        let mut findings = survey.findings(system);
        opening.apply(&survey.root, &mut findings);
        let (links, real): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|(_, found)| found.kind == Kind::Link);
        for (path, Found { ground, kind }) in real {
            let path: PathBuf = survey.root.join(path).components().collect();
            // What lies in another project is settled already.
            let mut above = path.ancestors().take_while(|folder| *folder != survey.root);
            let is_settled =
                above.any(|it| self.occasion.projects.iter().any(|(root, _)| root == it));
            if !is_settled {
                self.plan.insert(
                    path,
                    Rule { access: access_to(ground), is_folder: kind == Kind::Folder },
                );
            }
        }
        for (path, Found { ground, .. }) in links {
            if ![Ground::Open, Ground::Closed].contains(&ground) {
                self.plan.narrow(&survey.root.join(path), access_to(ground));
            }
        }
        if decisions.starts_with(&survey.root) {
            self.placeholders.make(decisions, None)?;
        }
        self.plan.narrow(decisions, Access::Read);
        Ok(())
    }

    /// Makes what must not be made inside, and the folders that the agent may fill but not make.
    fn reserve_in_project(&mut self) -> Result<(), Error> {
        let Occasion { survey: Survey { root, terrain }, cwd, hosts, system, .. } = self.occasion;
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
        let is_planned = |path: &Path| self.occasion.opening.covers(path);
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

    fn ways_out(&mut self) {
        let Occasion { system, settings, hosts, survey, .. } = self.occasion;
        let home = &system.home;
        let exposed: Vec<_> = settings.expose.iter().map(|path| path_from(path, home)).collect();
        let own_folders: Vec<_> = hosts.iter().map(|host| host.user_folder(home)).collect();
        // Without its own folder there, a tmux that starts later would be within reach.
        let _ = DirBuilder::new().mode(0o700).create(sockets::tmux_folder());
        let sockets = sockets::known(home).into_iter().chain([sockets::tmux_folder()]);
        let stores = credential_stores(&self.facts).into_iter();
        let before = self.plan.clone();
        for path in stores
            .filter(|store| !own_folders.iter().any(|own| store.starts_with(own)))
            .chain(sockets.filter(|socket| !socket.starts_with(&survey.root)))
        {
            self.plan.narrow(&path, Access::Absent);
        }
        for path in &exposed {
            match before.access(&files::resolved(path)) {
                Access::Absent => {}
                access => self.plan.set(path, access.max(Access::Read)),
            }
        }
        for path in &settings.hide {
            self.plan.narrow(&path_from(path, home), Access::Absent);
        }
    }

    fn own_files(&mut self) -> Result<(), Error> {
        let (system, plan) = (self.occasion.system, &mut self.plan);
        if plan.access(&files::resolved(&system.config)) == Access::Write {
            self.placeholders.make(&system.config, None)?;
        }
        plan.fix(&system.config);
        let own = env::current_exe()?;
        plan.fix(&own);
        plan.fix(&own.with_file_name("vetogate-hook"));
        plan.narrow(system.state.path(), Access::Absent);
        for name in READABLE_STATE {
            plan.set(&system.state.path().join(name), Access::Read);
        }
        Ok(())
    }

    /// A client that finds no settings runs without the hook.
    fn ensure_settings_show(&self) -> Result<(), Error> {
        let Occasion { system, hosts, cwd, survey, .. } = self.occasion;
        let is_near = |file: &PathBuf| {
            let owner = file.ancestors().nth(2);
            owner.is_none_or(|it| {
                it == system.home || it == survey.root || !survey.root.starts_with(it)
            })
        };
        let mut all =
            hosts.iter().flat_map(|host| host.settings_files(&system.home, cwd)).filter(is_near);
        let is_hidden = |file: &PathBuf| {
            file.canonicalize().is_ok_and(|real| self.plan.access(&real) == Access::Absent)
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

fn variables(plan: &Plan) -> BTreeMap<&'static str, Option<OsString>> {
    let is_reached = |name| {
        let socket = sockets::named_by(name).map(|it| files::resolved(&it));
        socket.is_some_and(|socket| plan.access(&socket) >= Access::Read)
    };
    let gone = sockets::VARIABLES.iter().filter(|name| !is_reached(name));
    let mut variables: BTreeMap<_, _> = gone.map(|name| (*name, None)).collect();
    // NixOS and some version managers reach their programs through links in /run.
    let direct = |it: PathBuf| if it.starts_with("/run") { files::resolved(&it) } else { it };
    let path = env::var_os("PATH").map(|path| env::join_paths(env::split_paths(&path).map(direct)));
    variables.extend(path.and_then(Result::ok).map(|path| ("PATH", Some(path))));
    variables
}

//! The work of `vetogate init`, between its questions and its report.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use vetogate_authority::{AcceptTarget, Acceptance, Sources, person, project_root};
use vetogate_hosts::Host;
use vetogate_hosts::install::{HookRegistration, ProjectSetup};
use vetogate_policy::sections::preset::Preset;
use vetogate_policy::{PolicyScope, Zone};
use vetogate_sys::child::on_path;
use vetogate_sys::{POLICY_FILE, System, files};

use crate::red_zones::{self, RedZone};
use crate::starter::{self, Choices, Exceptions};
use crate::takeover::{self, AskRule};
use crate::transaction::Transaction;
use crate::{hook, layers, obstacles};

const FILL_LEDGER: &str = "Open brain/ledger.md, and write down what agents may say about you and what they must never say.";

/// A folder as `init` finds it.
pub struct Init<'a> {
    /// `None` where only the folders outside projects are to be guarded.
    pub root: Option<PathBuf>,
    /// The policy files before anything is written.
    pub found: Acceptance,
    here: PathBuf,
    hook: HookRegistration<'a>,
}

/// What the person chose.
pub struct InitAnswers {
    pub hosts: Vec<Host>,
    /// For a project that has no policy yet.
    pub choices: Option<Choices>,
    pub exceptions: Exceptions,
    pub is_content: bool,
    pub close_skill_shell: bool,
    pub ask_rules: Vec<AskRule>,
    /// What is left for the person so far.
    pub notes: Vec<String>,
}

/// The files are written. No other `init` runs until this is dropped.
pub struct Initialised {
    pub transaction: Transaction,
    /// What a new policy guards of the project's migrations, schema files and payment code.
    pub red_zones: Vec<RedZone>,
    /// The policy files as found, with the policy that the person has just chosen.
    chosen: Option<Sources>,
}

impl<'a> Init<'a> {
    /// With `user`, a folder outside every project and repository is not made a project.
    pub fn find(system: &'a System, here: PathBuf, user: bool, managed: bool) -> Result<Self> {
        let root = find_root(system, &here, user)?;
        let hook = hook::registration(system, managed)?;
        let found = Acceptance::prepare(
            system,
            root.as_deref().map_or(AcceptTarget::User, AcceptTarget::Project),
        )?;
        Ok(Self { root, found, here, hook })
    }

    /// The project, if it is to get its first policy.
    pub fn lacking_policy(&self) -> Option<&Path> {
        let is_missing = |root: &&Path| root.join(POLICY_FILE).symlink_metadata().is_err();
        self.root.as_deref().filter(|root| self.found.first && is_missing(root))
    }

    pub fn preset(&self) -> Preset {
        self.found.current.policy.preset()
    }

    pub fn hosts_in_use(&self) -> Vec<Host> {
        let is_in_use = |host: &Host| {
            host.user_folder(&self.hook.system.home).is_dir()
                || self.root.as_ref().is_some_and(|root| root.join(host.folder_name()).is_dir())
                || on_path(host.id()).next().is_some()
        };
        Host::ALL.into_iter().filter(is_in_use).collect()
    }

    /// Writes every file or none.
    pub fn write(&self, answers: &InitAnswers) -> Result<Initialised> {
        let mut transaction = Transaction::new(self.hook.system)?;
        transaction.notes.clone_from(&answers.notes);
        if let Some((from, to)) = self.found.moved_from.as_deref().zip(self.root.as_deref()) {
            transaction.relocate(from, to);
        }
        let searched = self.root.as_deref().filter(|_| !answers.is_content);
        let mut red_zones = searched.map(red_zones::find).unwrap_or_default();
        let unguarded = red_zones::unguarded(red_zones.clone(), &self.found.current.policy);
        let add_policy =
            |root| self.add_policy(root, answers, &red_zones, &unguarded, &mut transaction);
        let chosen = self.root.as_deref().map(add_policy);
        let chosen = chosen.transpose()?.flatten();
        answers
            .hosts
            .iter()
            .try_for_each(|host| self.add_host(*host, answers, &mut transaction))?;
        transaction.commit()?;
        red_zones.retain(|_| chosen.is_some());
        Ok(Initialised { transaction, red_zones, chosen })
    }

    /// Returns the policy files as they will be, if the policy is new.
    fn add_policy(
        &self,
        root: &Path,
        answers: &InitAnswers,
        found: &[RedZone],
        unguarded: &[RedZone],
        transaction: &mut Transaction,
    ) -> Result<Option<Sources>> {
        let present = &self.found.current.policy;
        let with_ask_rules = |text: &str| takeover::added_to(text, &answers.ask_rules);
        let Some(choices) = &answers.choices else {
            if !unguarded.is_empty() {
                let (what, remedy) = red_zones::advice(unguarded, present);
                transaction.notes.push(format!("{what} {remedy}"));
            }
            let ask_rules = format!("{}'s ask rules", takeover::owners(&answers.ask_rules));
            let holds = match (answers.ask_rules.is_empty(), answers.exceptions.is_empty()) {
                (true, true) => return Ok(None),
                (true, false) => "exceptions".to_owned(),
                (false, true) => ask_rules,
                (false, false) => format!("exceptions, and {ask_rules}"),
            };
            let amended = |text: &str| with_ask_rules(&answers.exceptions.added_to(text));
            let project = self.found.sources.project.as_deref().map(amended);
            Sources { project, ..self.found.sources.clone() }
                .compile(self.hook.system, Some(root))?;
            transaction.amend(&root.join(POLICY_FILE), &holds, amended)?;
            return Ok(None);
        };
        let spared = red_zones::spared(root, found);
        let mut red = match (unguarded, spared.as_slice()) {
            ([], []) => Vec::new(),
            _ => red_zones::with_patterns(present.zone(Zone::Red, PolicyScope::Project), unguarded),
        };
        red.extend(spared.iter().map(String::as_str));
        let text = with_ask_rules(&choices.policy(&answers.exceptions, &red));
        let chosen = Sources { project: Some(text.clone()), ..self.found.sources.clone() };
        chosen.compile(self.hook.system, Some(root))?;
        transaction.add(layers::policy(root, text))?;
        if answers.is_content {
            starter::content_files(root, &answers.hosts)
                .into_iter()
                .try_for_each(|it| transaction.add(it))?;
            transaction.notes.push(FILL_LEDGER.to_owned());
        }
        Ok(Some(chosen))
    }

    fn add_host(
        &self,
        host: Host,
        answers: &InitAnswers,
        transaction: &mut Transaction,
    ) -> Result<()> {
        let (home, root) = (&self.hook.system.home, self.root.as_deref());
        obstacles::check(host, home, root.unwrap_or(&self.here), self.hook.managed)?;
        let mut files = (host.installer().shared_files)(&self.hook);
        if let Some(root) = root {
            let project = ProjectSetup { root, home, close_skill_shell: answers.close_skill_shell };
            let preset = if answers.is_content { starter::CONTENT_INSTRUCTIONS } else { "" };
            files.extend(layers::project(host, &project, preset, &mut transaction.notes));
            takeover::take_out(host, &answers.ask_rules, root, transaction, &mut files)?;
        }
        files.into_iter().try_for_each(|file| transaction.add(file))
    }

    /// Accepts the policy of `scope` if the person has just chosen all that it loosens. Returns
    /// false if they have to look it over.
    pub fn accept_chosen(&self, done: &Initialised, scope: AcceptTarget<'_>) -> Result<bool> {
        let acceptance = Acceptance::prepare(self.hook.system, scope)?;
        let is_chosen = done.chosen.as_ref() == Some(&acceptance.sources) && !self.found.loosens();
        if is_chosen {
            acceptance.accept(&person())?;
        }
        Ok(is_chosen)
    }

    /// What only the person can do before these hosts, and GitHub, work as the policy means them
    /// to.
    pub fn last_steps(&self, hosts: &[Host]) -> Vec<String> {
        let steps = hosts.iter().filter_map(|host| (host.installer().last_step)(self.hook.managed));
        let notice = |root| vetogate_verify::github::setup::notice(self.hook.system, root);
        steps.map(str::to_owned).chain(self.root.as_deref().and_then(notice)).collect()
    }
}

/// The project that holds `here`, else its repository, else the folder itself.
fn find_root(system: &System, here: &Path, user: bool) -> Result<Option<PathBuf>> {
    let home = files::resolved(&system.home);
    let mut below_home = here.ancestors().take_while(|folder| !home.starts_with(folder));
    let repository = below_home.find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    let project = project_root(system, here)
        .filter(|root| repository.as_ref().is_none_or(|it| root.starts_with(it)));
    let root = project.or(repository).or((!user).then(|| here.to_owned()));
    ensure!(
        root.as_ref().is_none_or(|root| !home.starts_with(root)),
        "{} is too wide for a project: run init in one, or add --user to guard every folder",
        here.display()
    );
    Ok(root)
}

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use vetogate_authority::{Acceptance, Scope, Sources, person, project_root};
use vetogate_hosts::Host;
use vetogate_policy::sections::preset::Preset;
use vetogate_setup::hook::Registration;
use vetogate_setup::{Plan, layers, obstacles, starter, takeover};
use vetogate_sys::{POLICY_FILE, System, files};

use crate::setup::interview::{Flags, can_ask};
use crate::setup::{self, accept, usage};
use crate::terminal::{Exit, GOOD, WARN, paint};

const FILL_LEDGER: &str = "Open brain/ledger.md, and write down what agents may say about you and what they must never say.";
const ADD_SIGNER: &str = "Run `vetogate signer add` to choose a passphrase. Until then, nothing can be approved or shipped.";

/// Guard this project: write a policy, and register the hook with the agents in use
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    /// Also guard every folder that is not in a project
    #[arg(long)]
    user: bool,
    /// Register the hook in the machine's settings, where no project can switch it off
    #[arg(long)]
    managed: bool,
}

pub fn run(Args { flags, user, managed }: Args) -> Result<Exit> {
    if !flags.yes && !can_ask() {
        return usage("init asks questions, and there is no terminal: add --yes for the defaults");
    }
    if flags.contradict_preset() {
        return usage(
            "the content preset lets agents send nothing out, so it takes no --allow flag and no --dev-database",
        );
    }
    let (system, here) = (System::from_env()?, setup::current_folder()?);
    let root = find_root(&system, &here, user)?;
    let root = root.as_deref();
    let hook = Registration::new(&system, managed)?;
    let found = Acceptance::prepare(&system, root.map_or(Scope::User, Scope::Project))?;
    let needs_policy =
        root.filter(|root| found.first && root.join(POLICY_FILE).symlink_metadata().is_err());
    let found_preset = found.current.policy.preset();
    if flags.shape_policy(found_preset) && needs_policy.is_none() {
        return usage(
            "these flags shape a project's first policy: edit vetogate.toml and run `vetogate policy accept`",
        );
    }

    if let Some(fingerprint) = &flags.trust {
        // A fingerprint that leads nowhere is refused before anything is written.
        Acceptance::prepare(&system, found.scope())?.anchored(fingerprint)?;
    }

    if !flags.yes {
        cliclack::intro("vetogate init")?;
    }
    let hosts = flags.hosts(&system.home, root)?;
    let choices = needs_policy.map(|root| flags.choices(root)).transpose()?;
    let is_content = choices.as_ref().map_or(found_preset, |it| it.preset) == Preset::Content;
    let policy = choices.map(|choices| choices.policy());
    // Under `content` nothing may go out unseen, so there is nothing to ask.
    let close_skill_shell = root.is_some()
        && hosts.contains(&Host::Claude)
        && (is_content || flags.close_skill_shell()?);
    let mut notes = Vec::new();
    let ask_rules = root.map(|root| takeover::find(&hosts, root, &system.home, &mut notes));
    let ask_rules = flags.ask_rules(ask_rules.unwrap_or_default(), &mut notes)?;
    let policy = policy.map(|text| takeover::added_to(&text, &ask_rules));
    if !flags.yes {
        cliclack::outro("Setting up")?;
    }

    let mut plan = Plan::new(&system)?;
    plan.notes = notes;
    if let Some((from, to)) = found.moved_from.as_deref().zip(root) {
        plan.relocate(from, to);
    }
    // What is accepted without a second look: the files as found, with the policy just chosen.
    let chosen =
        policy.clone().map(|text| Sources { project: Some(text), ..found.sources.clone() });
    if let Some((root, text)) = root.zip(policy) {
        chosen.iter().try_for_each(|sources| sources.compile(&system, Some(root)).map(drop))?;
        plan.add(layers::policy(root, text))?;
        if is_content {
            starter::content_files(root, &hosts).into_iter().try_for_each(|file| plan.add(file))?;
            plan.notes.push(FILL_LEDGER.to_owned());
        }
    } else if let Some(root) = root.filter(|_| !ask_rules.is_empty()) {
        let add = |text: &str| takeover::added_to(text, &ask_rules);
        plan.amend(&root.join(POLICY_FILE), "Claude Code's ask rules", add)?;
    }
    for &host in &hosts {
        obstacles::check(host, &system.home, root.unwrap_or(&here), managed)?;
        let mut files = layers::shared(host, &hook);
        if let Some(root) = root {
            files.extend(layers::project(
                host,
                root,
                &system.home,
                if is_content { starter::CONTENT_INSTRUCTIONS } else { "" },
                close_skill_shell,
                &mut plan.notes,
            ));
            if host == Host::Claude {
                takeover::take_out(&ask_rules, root, &plan, &mut files)?;
            }
        }
        for wanted in files {
            plan.add(wanted)?;
        }
    }
    plan.commit()?;
    setup::show_files(&plan, root, &system)?;

    let mut in_force = true;
    for scope in root.map(Scope::Project).into_iter().chain(user.then_some(Scope::User)) {
        let acceptance = Acceptance::prepare(&system, scope)?;
        if chosen.as_ref() == Some(&acceptance.sources) && !found.loosens() {
            acceptance.accept(&person())?;
        } else {
            in_force &= accept::review(&system, scope, &flags)?;
        }
    }
    if in_force && !accept::offer_signer(&system, found.scope(), &flags, is_content)? && is_content
    {
        plan.notes.push(ADD_SIGNER.to_owned());
    }
    plan.notes.extend(hosts.iter().filter_map(|&host| step_for(host, managed)).map(str::to_owned));
    plan.notes.extend(root.and_then(|root| vetogate_verify::github::setup::notice(&system, root)));
    setup::show_notes("Left for you", &plan.notes)?;
    if let Some(root) = root.filter(|_| found.first) {
        super::replay::offer(&system, root, |question| flags.confirm(question))?;
    }
    conclude(in_force, is_content)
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

fn step_for(host: Host, managed: bool) -> Option<&'static str> {
    match host {
        Host::Claude => None,
        Host::Codex if managed => {
            Some("Restart Codex and trust this project, so that it loads the rules and locks.")
        }
        Host::Codex => Some(
            "Start `codex` here, trust the project, and trust Vetogate's hooks when it says \"Hooks need review\". \
             Until then Codex skips them without a warning.",
        ),
        Host::Gemini => {
            Some("Restart Gemini CLI if it is running, and trust this folder when it asks.")
        }
    }
}

fn conclude(in_force: bool, is_content: bool) -> Result<Exit> {
    if in_force {
        let next = match is_content {
            true => "Ask an agent for a draft, and then read it in: vetogate inbox",
            false => "Try: vetogate explain 'git push'",
        };
        outln!("\n{} {next}", paint(GOOD, "Guarded."))?;
        return Ok(Exit::Done);
    }
    let what = "The hook is in place, and the policy can only add stops until you run `vetogate policy accept`.";
    outln!("\n{} {what}", paint(WARN, "Not accepted."))?;
    Ok(Exit::Waiting)
}

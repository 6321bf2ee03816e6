//! The questions of `init`. A flag answers its question, and `--yes` takes the safe default.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::{Result, ensure};
use clap::builder::{
    NonEmptyStringValueParser as NonEmpty, PossibleValue, PossibleValuesParser, TypedValueParser,
};
use vetogate_hosts::Host;
use vetogate_policy::sections::preset::Preset;
use vetogate_setup::init::{Init, InitAnswers};
use vetogate_setup::scripts::{self, PublishingScript};
use vetogate_setup::signers::parse_name;
use vetogate_setup::starter::{Choices, Exceptions, shared_branches};
use vetogate_setup::takeover::{self, AskRule};
use vetogate_sys::System;
use vetogate_text::escape;

const USUAL_EXCEPTIONS: &str = "May agents push topic branches to origin, and open, edit and \
    comment on its pull requests? Shared branches, force and merging still ask. (Recommended)";
const PRESETS: [(Preset, &str, &str, &str); 3] = [
    (
        Preset::Code,
        "code",
        "They write software",
        "you are asked before anything is pushed, sent or lost",
    ),
    (
        Preset::Content,
        "content",
        "They write posts, newsletters or a website",
        "they only make drafts, and you publish",
    ),
    (
        Preset::Strict,
        "strict",
        "I want to be asked about nearly everything",
        "every change to a file, connected tool and unknown program",
    ),
];

fn preset_parser() -> impl TypedValueParser<Value = Preset> {
    let values =
        PRESETS.map(|(_, name, who, what)| PossibleValue::new(name).help(format!("{who}: {what}")));
    let preset =
        |name: String| PRESETS.iter().find(|it| it.1 == name).map(|it| it.0).unwrap_or_default();
    PossibleValuesParser::new(values).map(preset)
}

#[derive(clap::Args)]
pub struct InitFlags {
    /// Ask nothing: take no exception that a flag does not name, and accept no loosening
    #[arg(long, short)]
    pub yes: bool,
    /// What agents do here [default: code]
    #[arg(long, value_parser = preset_parser())]
    preset: Option<Preset>,
    /// The clients to guard: claude, codex, gemini [default: those in use]
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',')]
    hosts: Vec<Host>,
    /// A script that publishes, sends or deploys, besides those that are found
    #[arg(long = "script", value_name = "PATH", value_parser = NonEmpty::new())]
    scripts: Vec<String>,
    /// Do not look for such scripts
    #[arg(long)]
    no_scripts: bool,
    /// Let agents push all but shared branches to origin, and open, edit and comment on its pull requests
    #[arg(long)]
    usual_exceptions: bool,
    /// Let agents make plain pushes to these branches, such as 'feat/*'
    #[arg(long, value_name = "GLOB", value_parser = NonEmpty::new())]
    allow_push: Vec<String>,
    /// Let agents open pull requests
    #[arg(long)]
    allow_pull_requests: bool,
    /// Let agents wipe and rewrite this development database
    #[arg(long, value_name = "NAME", value_parser = NonEmpty::new())]
    dev_database: Vec<String>,
    /// Stop Claude Code's skills from running inline commands, which no hook sees
    #[arg(long)]
    close_skill_shell: bool,
    /// Move Claude Code's own ask rules for this project into the policy
    #[arg(long)]
    take_ask_rules: bool,
    /// Make a signing key under this name, if there is no signer yet
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    signer: Option<String>,
    /// Accept the signed policy that leads back to the signer with this fingerprint
    #[arg(long, value_name = "FINGERPRINT", conflicts_with = "signer")]
    pub trust: Option<String>,
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

impl InitFlags {
    /// Whether a flag asks for something that only a new policy can be given. `found` is the
    /// preset of the policy that is there.
    pub fn shape_policy(&self, found: Preset) -> bool {
        !self.scripts.is_empty() || self.preset.is_some_and(|preset| preset != found)
    }

    /// Whether the flags let through what the chosen preset is there to stop.
    pub fn contradict_preset(&self, found: Preset) -> bool {
        self.preset.unwrap_or(found) == Preset::Content && self.makes_exceptions()
    }

    pub fn makes_exceptions(&self) -> bool {
        self.allows_sending() || !self.dev_database.is_empty()
    }

    fn allows_sending(&self) -> bool {
        self.usual_exceptions || self.allow_pull_requests || !self.allow_push.is_empty()
    }

    fn preset(&self) -> Result<Preset> {
        if self.preset.is_some() || self.yes || self.makes_exceptions() {
            return Ok(self.preset.unwrap_or_default());
        }
        let items = PRESETS.map(|(preset, _, who, what)| (preset, who, what));
        Ok(cliclack::select("What do agents do here?").items(&items).interact()?)
    }

    pub fn interview(&self, init: &Init<'_>, system: &System) -> Result<InitAnswers> {
        if !self.yes {
            cliclack::intro("vetogate init")?;
        }
        let (root, hosts) = (init.root.as_deref(), self.hosts(init)?);
        let choices = init.lacking_policy().map(|root| self.choices(root)).transpose()?;
        let is_content = choices.as_ref().map_or(init.preset(), |it| it.preset) == Preset::Content;
        let asks = choices.is_some() && !is_content && !self.yes;
        let exceptions = root.map(|root| self.exceptions(system, root, asks));
        let exceptions = exceptions.transpose()?.unwrap_or_default();
        let close_skill_shell = root.is_some() && self.close_skill_shell(&hosts, is_content)?;
        let mut notes = Vec::new();
        let found = root.map(|root| takeover::find(&hosts, root, &system.home, &mut notes));
        let ask_rules = self.ask_rules(found.unwrap_or_default(), &mut notes)?;
        if !self.yes {
            cliclack::outro("Setting up")?;
        }
        Ok(InitAnswers {
            hosts,
            choices,
            exceptions,
            is_content,
            close_skill_shell,
            ask_rules,
            notes,
        })
    }

    fn hosts(&self, init: &Init<'_>) -> Result<Vec<Host>> {
        if !self.hosts.is_empty() {
            return Ok(Host::ALL.into_iter().filter(|host| self.hosts.contains(host)).collect());
        }
        let found = init.hosts_in_use();
        if self.yes {
            let all = Host::listed(|host| Some(host.title()));
            ensure!(!found.is_empty(), "found no {all} here: name one with --host");
            return Ok(found);
        }
        let items = Host::ALL
            .map(|host| (host, host.title(), if found.contains(&host) { "found" } else { "" }));
        Ok(cliclack::multiselect("Which agents work here?")
            .items(&items)
            .initial_values(found)
            .interact()?)
    }

    fn choices(&self, root: &Path) -> Result<Choices> {
        Ok(Choices {
            preset: self.preset()?,
            ship: vetogate_ship::release::ship_section(root),
            scripts: self.scripts(root)?,
        })
    }

    /// Those that the flags name and, if it `asks`, those that the person then wants.
    fn exceptions(&self, system: &System, root: &Path, asks: bool) -> Result<Exceptions> {
        let has_git = root.ancestors().any(|folder| folder.join(".git").exists());
        let is_usual = self.usual_exceptions
            || (asks
                && has_git
                && !self.allows_sending()
                && cliclack::confirm(USUAL_EXCEPTIONS).initial_value(true).interact()?);
        let mut databases = self.dev_database.clone();
        if asks && databases.is_empty() {
            let question = cliclack::input("Is there a development database that agents may wipe?");
            let name: String =
                question.placeholder("its name, or Enter for none").required(false).interact()?;
            databases.extend(Some(name.trim().to_owned()).filter(|name| !name.is_empty()));
        }
        Ok(Exceptions {
            branches: self.allow_push.clone(),
            pull_requests: self.allow_pull_requests,
            shared_branches: is_usual.then(|| shared_branches(system, root)),
            databases,
        })
    }

    fn close_skill_shell(&self, hosts: &[Host], is_content: bool) -> Result<bool> {
        let has_gap = |host: &Host| hosts.contains(host) && host.installer().has_skill_shell;
        let open = Host::listed(|host| has_gap(&host).then(|| host.title()));
        let question = format!(
            "A {open} skill can run commands that no hook sees. Switch that off in this project?"
        );
        // Under `content` nothing may go out unseen, so there is nothing to ask.
        Ok(!open.is_empty() && (is_content || self.close_skill_shell || self.confirm(&question)?))
    }

    /// Those of `found` to take over: all or none.
    fn ask_rules(&self, found: Vec<AskRule>, notes: &mut Vec<String>) -> Result<Vec<AskRule>> {
        let names = Vec::from_iter(found.iter().map(|it| it.rule.as_str())).join(", ");
        let stall = format!(
            "{}'s own ask rules prompt here even for a call that you have signed: {names}.",
            takeover::owners(&found)
        );
        let question = format!("{} Move them into the policy?", escape(&stall));
        if found.is_empty() || self.take_ask_rules || self.confirm(&question)? {
            return Ok(found);
        }
        notes.push(format!("{stall} `vetogate init --take-ask-rules` moves them into the policy."));
        Ok(Vec::new())
    }

    /// The name for a first signer, if there is to be one. Content cannot be approved without.
    pub fn signer(&self, is_content: bool) -> Result<Option<String>> {
        let own = parse_name(&vetogate_authority::person()).ok();
        if is_content && own.is_some() && self.signer.is_none() && !self.yes {
            let question = "You approve drafts with a passphrase of 8 or more characters, which \
                            no agent knows. Choose it now?";
            let is_wanted = cliclack::confirm(question).initial_value(true).interact()?;
            return Ok(own.filter(|_| is_wanted));
        }
        let question =
            "Make a signing key? With one, your yes is a signature that no agent can forge.";
        if self.signer.is_some() || !self.confirm(question)? {
            return Ok(self.signer.clone());
        }
        let mut input =
            cliclack::input("Under what name?").default_input(&vetogate_authority::person());
        input = input.validate(|name: &String| parse_name(name).map(drop));
        Ok(Some(input.interact()?))
    }

    fn scripts(&self, root: &Path) -> Result<Vec<PublishingScript>> {
        let mut chosen = if self.no_scripts { Vec::new() } else { scripts::find(root) };
        if !self.yes && !chosen.is_empty() {
            let items: Vec<_> =
                chosen.iter().map(|it| (it.clone(), escape(&it.name).to_string(), "")).collect();
            let question = cliclack::multiselect(
                "These seem to publish, send or deploy. Which need your yes?",
            );
            chosen = question.items(&items).initial_values(chosen).required(false).interact()?;
        }
        for script in self.scripts.iter().map(|path| PublishingScript::file(path)) {
            if !chosen.iter().any(|other| other.commands == script.commands) {
                chosen.push(script);
            }
        }
        Ok(chosen)
    }

    /// No is the default, and what `--yes` answers.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        Ok(!self.yes && cliclack::confirm(question).initial_value(false).interact()?)
    }
}

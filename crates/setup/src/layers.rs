//! The four layers, in each host's own files: instructions, deny rules, the hook and the locks.
//!
//! What goes into the project names no path of this machine and needs no executable of ours.

use std::path::{Path, PathBuf};

use serde_json::json;
use vetogate_hosts::Host;
use vetogate_policy::Verdict;
use vetogate_policy::portable::NEVER;
use vetogate_sys::POLICY_FILE;

use crate::document::Syntax;
use crate::document::block::Block;
use crate::edit::Edit;
use crate::hook::Registration;
use crate::host_rules::export::codex::prefix_rule;
use crate::plan::Wanted;
use crate::receipt::Addition;

const INSTRUCTIONS: &str = "\
## Vetogate

Vetogate checks tool calls in this project against `vetogate.toml`.

- When it stops a call, read the reason and take the way out that it names, or tell the user. Never try for the same effect by another route.
- Pushing, publishing, sending, deploying, reading a secret and discarding unsaved work need a person's yes.
- Leave `vetogate.toml`, agent settings and git hooks to the user. `PUBLISH_ENABLED` and `SEND_ENABLED` stay 0.
- A red zone opens with a signed plan: use Vetogate's grill skill to write one. An authority file changes through `vetogate propose`.
- `vetogate explain 'COMMAND'` gives the verdict on a command without running it.
";

/// Scripts that publish or send can check these, and stay dry under an agent.
const LOCKS: [&str; 2] = ["PUBLISH_ENABLED", "SEND_ENABLED"];

/// Only what no signature can allow is denied here, since a host's rule would stop a signed call too.
const NEVER_WHY: &str = "Vetogate: an agent may never run this.";

pub fn policy(root: &Path, text: String) -> Wanted {
    Wanted {
        path: root.join(POLICY_FILE),
        project: Some(root.to_owned()),
        holds: "policy",
        addition: Addition::File(text),
    }
}

/// The user's or the machine's files.
pub fn shared(host: Host, hook: &Registration) -> Vec<Wanted> {
    let user = host.user_folder(&hook.system.home);
    let wanted = |path, holds, addition| Wanted { path, project: None, holds, addition };
    let mut edits = hook.edits(host);
    let path = match (host, hook.managed) {
        (Host::Claude, false) | (Host::Gemini, false) => user.join("settings.json"),
        (Host::Codex, false) => user.join("hooks.json"),
        (Host::Claude, true) => host.managed_folder().join("managed-settings.json"),
        (Host::Codex, true) => {
            edits.push(Edit::set(&["features", "hooks"], true));
            host.managed_folder().join("requirements.toml")
        }
        (Host::Gemini, true) => {
            edits.push(Edit::set(&["hooksConfig", "enabled"], true));
            host.managed_folder().join("settings.json")
        }
    };
    if host == Host::Claude {
        let own = [hook.executable.clone(), hook.system.state.path().join("**")];
        edits.extend(own.iter().map(|path| claude_denies(format!("Edit(/{})", path.display()))));
    }
    let settings = Addition::Settings(syntax(host, &path), edits);
    let mut files = vec![wanted(path, "hook", settings)];
    if host == Host::Gemini {
        // It reads no policy file from a project.
        let rule = format!(
            "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = {}\ndecision = \"deny\"\npriority = 999\ndenyMessage = {}",
            json!(NEVER),
            json!(NEVER_WHY)
        );
        files.push(wanted(
            user.join("policies/vetogate.toml"),
            "deny rules",
            Addition::Block(Block::hashed(rule)),
        ));
    }
    files
}

/// The project's files. `preset` is the preset's own instructions. `notes` gains what the person has to do instead.
pub fn project(
    host: Host,
    root: &Path,
    home: &Path,
    preset: &str,
    close_skill_shell: bool,
    notes: &mut Vec<String>,
) -> Vec<Wanted> {
    let folder = root.join(host.folder_name());
    let wanted =
        |path, holds, addition| Wanted { path, project: Some(root.to_owned()), holds, addition };
    let mut files = vec![wanted(
        instructions_file(host, root),
        "instructions",
        Addition::Block(Block::markdown([INSTRUCTIONS, preset].concat())),
    )];
    files.push(crate::grill::wanted(host, root));
    match host {
        Host::Claude => {
            let rules = NEVER.iter().map(|command| claude_denies(format!("Bash({command} *)")));
            let mut edits: Vec<_> =
                rules.chain(LOCKS.map(|name| Edit::set(&["env", name], "0"))).collect();
            edits.extend(
                close_skill_shell.then(|| Edit::set(&["disableSkillShellExecution"], true)),
            );
            files.push(wanted(
                folder.join("settings.json"),
                "deny rules and publish locks",
                Addition::Settings(Syntax::Json, edits),
            ));
        }
        Host::Codex => {
            let rule = |command: &&str| {
                let words: Vec<_> = command.split(' ').collect();
                prefix_rule(&words, Verdict::Deny, NEVER_WHY) + "\n"
            };
            let rules = Block::hashed(NEVER.iter().map(rule).collect::<String>());
            files.push(wanted(
                folder.join("rules/vetogate.rules"),
                "deny rules",
                Addition::Block(rules),
            ));
            let edits =
                LOCKS.map(|name| Edit::set(&["shell_environment_policy", "set", name], "0"));
            files.push(wanted(
                folder.join("config.toml"),
                "publish locks",
                Addition::Settings(Syntax::Toml, edits.into()),
            ));
        }
        Host::Gemini => {
            let (own, locks) = (folder.join(".env"), LOCKS.map(|name| format!("{name}=0")));
            // It loads only the first file that it finds, so a new one would hide the user's.
            let folders = root.ancestors().chain([home]);
            match folders.flat_map(|it| [it.join(".gemini/.env"), it.join(".env")]).find(|file| file.is_file()) {
                Some(file) if file != own => notes.push(format!(
                    "Gemini CLI takes variables only from {}, which init does not touch. Add {} to it.",
                    file.display(),
                    locks.join(" and ")
                )),
                _ => files.push(wanted(own, "publish locks", Addition::Block(Block::hashed(locks.join("\n"))))),
            }
        }
    }
    files
}

pub fn syntax(host: Host, file: &Path) -> Syntax {
    match host {
        _ if file.extension().is_some_and(|extension| extension == "toml") => Syntax::Toml,
        Host::Gemini => Syntax::JsonWithComments,
        Host::Claude | Host::Codex => Syntax::Json,
    }
}

fn claude_denies(rule: String) -> Edit {
    Edit::add(&["permissions", "deny"], rule)
}

fn instructions_file(host: Host, root: &Path) -> PathBuf {
    let has = |name| root.join(name).exists();
    root.join(match host {
        // A new CLAUDE.md could be read in place of the project's AGENTS.md.
        Host::Claude
            if has(".claude/rules/vetogate.md") || (has("AGENTS.md") && !has("CLAUDE.md")) =>
        {
            ".claude/rules/vetogate.md"
        }
        Host::Claude => "CLAUDE.md",
        Host::Codex if has("AGENTS.override.md") => "AGENTS.override.md",
        Host::Codex => "AGENTS.md",
        Host::Gemini => "GEMINI.md",
    })
}

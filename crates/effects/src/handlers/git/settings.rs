//! Git's settings, of which many name a program to run or switch the hooks off.

use super::command::GitCommand;
use crate::analysis::Process;
use crate::stream::Stream;
use crate::{Content, GitQuestion, OperationKind, word};

/// Settings whose value is a command, from `git help config`.
const PROGRAM_SETTINGS: &str = "core.pager core.editor core.sshcommand core.askpass core.fsmonitor \
    core.gitproxy core.alternaterefscommand sequence.editor pager.* diff.external diff.*.command \
    diff.*.textconv difftool.*.cmd difftool.*.path merge.*.driver mergetool.*.cmd mergetool.*.path \
    filter.*.clean filter.*.smudge filter.*.process credential.helper credential.*.helper \
    gpg.program gpg.*.program gpg.ssh.defaultkeycommand interactive.difffilter browser.*.cmd \
    man.*.cmd sendemail.*cmd trailer.*.cmd trailer.*.command remote.*.uploadpack \
    remote.*.receivepack uploadpack.packobjectshook hook.*.command tar.*.command";
/// Settings that bring in other settings, hooks or transports.
const OPENING_SETTINGS: &str =
    "include.path includeif.*.path init.templatedir protocol.ext.allow protocol.allow";
/// Settings that decide which repository a remote's name or an address leads to.
const ADDRESS_SETTINGS: &str = "remote.*.url remote.*.pushurl remote.*.vcs remote.*.proxy \
    remote.*.gh-resolved remote.*.glab-resolved* url.*insteadof core.sshcommand core.gitproxy \
    push.recursesubmodules http.*proxy http.*curloptresolve";
const HOOKS_SETTING: &str = "core.hookspath";
const HARMLESS_PROGRAMS: &str = ": cat true false less more vi vim nvim nano emacs";

const PROGRAM_VARIABLES: [&str; 12] = [
    "GIT_EDITOR",
    "GIT_SEQUENCE_EDITOR",
    "GIT_PAGER",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
    "GIT_ASKPASS",
    "GIT_EXTERNAL_DIFF",
    "GIT_PROXY_COMMAND",
    "SSH_ASKPASS",
    "EDITOR",
    "VISUAL",
    "PAGER",
];

/// The commands whose hooks can refuse them.
const CHECKED_COMMANDS: [&str; 8] =
    ["commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert"];
/// Variables that switch a hook manager off when they are false, and those that do when they are not.
const HOOKS_ON: [&str; 3] = ["HUSKY", "LEFTHOOK", "HK"];
const HOOKS_OFF: &str = "SKIP PREK_SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE HK_SKIP_HOOK HK_SKIP_HOOKS \
    HK_SKIP_STEP HK_SKIP_STEPS OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS";

fn is_among(patterns: &str, key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    patterns.split(' ').any(|pattern| word::fits(pattern, &key))
}

pub(super) fn leads_elsewhere(key: &str) -> bool {
    !word::is_known(key) || is_among(ADDRESS_SETTINGS, key)
}

pub(super) fn is_false(value: &str) -> bool {
    value.is_empty() || is_among("0 false no off", value)
}

impl GitCommand<'_, '_> {
    /// The value that the command would see.
    pub(super) fn setting(&mut self, key: &str) -> Option<String> {
        let repository = self.repository();
        let own = repository
            .as_ref()
            .and_then(|it| self.tree(it))
            .into_iter()
            .flat_map(|it| &it.settings);
        let mut in_call = own.chain(&self.analysis.git.overrides);
        if let Some((_, value)) = in_call.rfind(|(known, _)| known.eq_ignore_ascii_case(key)) {
            return Some(value.clone());
        }
        // The user's own aliases hold in every repository, also in one that does not exist yet.
        let root = match repository.and_then(|it| it.history) {
            None if key.starts_with("alias.") => self.analysis.facts.home().to_owned(),
            root => root?,
        };
        let value = self.analysis.facts.git(&root, GitQuestion::Setting(key)).ok()??.pop()?;
        Some(word::without_forged_holes(&value))
    }

    pub(super) fn is_on(&mut self, key: &str) -> bool {
        self.setting(key).is_some_and(|it| !is_false(&it))
    }

    pub(super) fn remember_setting(&mut self, key: &str, value: &str) {
        if let Some(repository) = self.repository() {
            self.tree_mut(&repository).settings.push((key.to_owned(), value.to_owned()));
        }
    }

    /// Takes in the settings that options and variables give to this one command.
    pub(super) fn override_settings(&mut self) {
        let variables = &self.process.variables;
        let value_of = |name: &str| variables.text(name).map_or_else(word::unknown, str::to_owned);
        let pair = |text: &str| {
            let (key, value) = text.split_once('=').unwrap_or((text, "true"));
            (key.to_owned(), value.to_owned())
        };
        let numbered = variables.exported().filter_map(|(name, key)| {
            let number = name.strip_prefix("GIT_CONFIG_KEY_")?;
            Some((key.to_owned(), value_of(&format!("GIT_CONFIG_VALUE_{number}"))))
        });
        let listed =
            variables.text("GIT_CONFIG_PARAMETERS").into_iter().flat_map(|it| it.split("' '"));
        let listed = listed.map(|setting| pair(&setting.replace('\'', "")));
        let named =
            self.args.values("--config-env").map(pair).map(|(key, name)| (key, value_of(&name)));
        let given = self.args.values("-c").map(pair);
        self.analysis.git.overrides.extend(numbered.chain(listed).chain(named).chain(given));
    }

    pub(super) fn run_named_programs(&mut self) {
        for (key, value) in self.analysis.git.overrides.clone() {
            self.run_setting(&key, &value);
        }
        for name in PROGRAM_VARIABLES {
            if let Some(command) = self.process.variables.text(name) {
                self.run_for_git(command);
            }
        }
    }

    pub(super) fn run_setting(&mut self, key: &str, value: &str) {
        if is_among(OPENING_SETTINGS, key) && !is_false(value) && value != "never" {
            self.analysis.operation(
                OperationKind::GitProgram,
                format!("sets {key}, which can make git run any program"),
            );
        } else if is_among(PROGRAM_SETTINGS, key) {
            self.run_for_git(value.trim_start_matches('!'));
        }
    }

    /// Analyses a command that git runs. Git consumes any credential that it prints and any
    /// connection that it opens, so those are not reported.
    fn run_for_git(&mut self, command: &str) {
        let key = format!("git runs {command}");
        if command.is_empty()
            || command.ends_with("auth git-credential")
            || self.analysis.is_running(&key)
        {
            return;
        }
        let process = Process { stdin: Stream::empty(), ..self.process.clone() };
        let start = self.analysis.effects.len();
        self.analysis.unless_running(&key, |analysis| analysis.shell(command, &process, &[]));
        self.forget_operations(start, &[OperationKind::PrintSecret]);
        if command.starts_with("ssh ") && !command.contains([';', '&', '|', '`', '$', '\n']) {
            self.forget_operations(
                start,
                &[OperationKind::RemoteCommand, OperationKind::RemoteChange],
            );
        }
    }

    pub(super) fn skipped_hooks(&mut self, command: &str) {
        if !CHECKED_COMMANDS.contains(&command) {
            return;
        }
        let skips = |(name, value): &(&str, &str)| match is_false(value) {
            true => !value.is_empty() && HOOKS_ON.contains(name),
            false => HOOKS_OFF.split(' ').any(|it| it == *name),
        };
        let variable = self.process.variables.exported().find(skips).map(|(name, _)| name);
        let is_moved =
            self.analysis.git.overrides.iter().any(|(key, _)| is_among(HOOKS_SETTING, key));
        if let Some(means) = variable.or(is_moved.then_some("core.hooksPath")) {
            self.analysis
                .operation(OperationKind::NoVerify, format!("skips git hooks by setting {means}"));
        }
    }

    pub(super) fn config(&mut self) {
        let removes = self.args.has("--unset --unset-all --remove-section");
        let (operands, unknown) = (self.operands(), word::unknown());
        let (key, value) = match *operands.as_slice() {
            _ if self
                .args
                .has("--get --get-all --get-regexp --get-urlmatch --get-color --list") =>
            {
                return;
            }
            _ if self.args.has("--edit") || operands == ["edit"] => (unknown.as_str(), Some("")),
            ["unset" | "remove-section", key] => (key, None),
            [key, ..] if removes => (key, None),
            ["get" | "list", ..] | [] | [_] => return,
            ["set" | "rename-section", key, value, ..] | [key, value, ..] => (key, Some(value)),
        };
        if let Some(file) = self.settings_file() {
            self.analysis.write(&self.process.cwd, &file, Content::Edited);
        }
        if is_among(HOOKS_SETTING, key) {
            self.analysis
                .operation(OperationKind::GitHooks, "changes where git looks for its hooks");
        }
        let Some(value) = value else { return };
        let is_program = is_among(PROGRAM_SETTINGS, key)
            && !is_false(value)
            && !is_among(HARMLESS_PROGRAMS, value);
        let is_script =
            is_among("alias.* submodule.*.update", key) && value.starts_with(['!', word::UNKNOWN]);
        if key.starts_with(word::is_hole)
            || self.args.has("--rename-section")
            || operands.first() == Some(&"rename-section")
        {
            self.analysis.operation(
                OperationKind::GitProgram,
                "changes git settings in a way that cannot be read",
            );
        } else if is_program || is_script || is_among(OPENING_SETTINGS, key) {
            self.analysis.operation(
                OperationKind::GitProgram,
                format!("sets {key}, which makes git run a program"),
            );
        } else if leads_elsewhere(key) {
            self.redirect("changes a git setting that decides where pushes go".to_owned());
        }
        self.remember_setting(key, value);
    }

    /// The file that `git config` changes, unless that is the repository's own.
    fn settings_file(&self) -> Option<String> {
        let variable = |name| self.process.variables.text(name).map(str::to_owned);
        if self.args.has("--global") {
            let home = variable("HOME")
                .unwrap_or_else(|| self.analysis.facts.home().to_string_lossy().into());
            variable("GIT_CONFIG_GLOBAL").or(Some(home + "/.gitconfig"))
        } else if self.args.has("--system") {
            variable("GIT_CONFIG_SYSTEM").or(Some("/etc/gitconfig".to_owned()))
        } else {
            self.args.value("--file").map(str::to_owned)
        }
    }
}

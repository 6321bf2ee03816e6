//! The one way to run git: with a timeout, and with no program that a repository's settings name.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::System;
use crate::child::{Output, Run};

/// An agent can edit a repository's settings, and these would have git run a program of its choice.
const SWITCHED_OFF: [&str; 5] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "protocol.ext.allow=never",
    "maintenance.auto=false",
];
const ISOLATED: [(&str, &str); 4] = [
    ("PATH", "/usr/bin:/bin"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // A partial clone would fetch what it lacks. Older versions know only the second variable.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
];
const NO_PROMPTS: [(&str, &str); 3] =
    [("GIT_TERMINAL_PROMPT", "0"), ("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")];
/// The variables of git's that reach a remote. The rest could point it at another repository.
const FOR_REMOTES: [&str; 5] =
    ["GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO", "GIT_ASKPASS", "GIT_CONFIG_NOSYSTEM"];

/// Git in one folder.
#[derive(Debug, Clone, Copy)]
pub struct Git<'a> {
    system: &'a System,
    folder: &'a Path,
    environment: Environment,
    timeout: Duration,
}

/// How much of this process's environment git gets.
#[derive(Debug, Clone, Copy)]
enum Environment {
    None,
    ForRemotes,
    Inherited,
}

/// Why git gave no answer. It never means that the answer is "none".
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GitError {
    #[error("git cannot be run: {0}")]
    NotRun(String),
    #[error("git took more than {} seconds", .0.as_secs())]
    TimedOut(Duration),
    /// With the first line of its complaint.
    #[error("{0}")]
    Failed(String),
}

impl<'a> Git<'a> {
    /// For the hook, whose environment an agent may have set: no variables and no network.
    /// `root` is the top of a work tree.
    pub fn isolated(system: &'a System, root: &'a Path) -> Self {
        let timeout = Duration::from_secs(10);
        Self { system, folder: root, environment: Environment::None, timeout }
    }

    /// For committing, fetching and pushing on the person's behalf, without any prompt.
    pub fn online(system: &'a System, folder: &'a Path) -> Self {
        let timeout = Duration::from_secs(15);
        Self { system, folder, environment: Environment::ForRemotes, timeout }
    }

    /// For a command that a person or CI runs, whose settings and credentials apply.
    pub fn as_user(system: &'a System, folder: &'a Path) -> Self {
        let timeout = Duration::from_mins(10);
        Self { system, folder, environment: Environment::Inherited, timeout }
    }

    #[must_use]
    pub fn within(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Options that switch off every filter among these keys of its settings.
    pub fn without_filters<'k>(
        keys: impl Iterator<Item = &'k str>,
    ) -> Result<Vec<String>, GitError> {
        let mut options = Vec::new();
        for key in keys.filter(|key| key.starts_with("filter.")) {
            if key.contains(['=', char::REPLACEMENT_CHARACTER]) {
                return Err(GitError::NotRun(
                    "a filter in its settings cannot be switched off".to_owned(),
                ));
            }
            options.extend(["-c".to_owned(), format!("{key}=")]);
        }
        Ok(options)
    }

    /// What it prints, if it succeeds.
    pub fn bytes(self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>, GitError> {
        self.run(arguments, b"")?.into_stdout()
    }

    /// What it prints, without the last line break.
    pub fn text(self, arguments: &[impl AsRef<OsStr>]) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').to_owned())
    }

    /// For a command that takes input, or whose exit code is an answer.
    pub fn run(self, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Exited, GitError> {
        let run =
            |mut git: Command| Run::new(git.args(arguments), self.timeout).input(input).output();
        let output = self.command().and_then(run);
        let output = output.map_err(|error| GitError::NotRun(error.to_string()))?;
        output.status.map(|_| Exited(output)).ok_or(GitError::TimedOut(self.timeout))
    }

    fn command(self) -> io::Result<Command> {
        let System { home, config, .. } = self.system;
        let mut git = Command::new(self.system.git().ok_or(io::ErrorKind::NotFound)?);
        git.arg("-C").arg(self.folder).arg("--no-pager");
        git.args(SWITCHED_OFF.iter().flat_map(|setting| ["-c", setting]));
        match self.environment {
            Environment::None => {
                git.env_clear().envs(ISOLATED).env("HOME", home);
                git.envs(config.parent().map(|folder| ("XDG_CONFIG_HOME", folder)));
                git.args(["--git-dir=.git", "--work-tree=."]);
            }
            Environment::ForRemotes => {
                for name in std::env::vars_os().flat_map(|(name, _)| name.into_string()) {
                    if name.starts_with("GIT_") && !FOR_REMOTES.contains(&name.as_str()) {
                        git.env_remove(name);
                    }
                }
                git.envs(NO_PROMPTS).env("HOME", home).arg("--literal-pathspecs");
            }
            Environment::Inherited => {
                // A git hook sets these for its own repository, and we may be asking about another.
                git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").envs(NO_PROMPTS);
                git.args(["--no-replace-objects", "--literal-pathspecs"]);
            }
        }
        git.env("LC_ALL", "C").env("GIT_OPTIONAL_LOCKS", "0");
        Ok(git)
    }
}

/// A run of git that ended by itself.
#[derive(Debug)]
pub struct Exited(Output);

impl Exited {
    /// What it printed, if it succeeded.
    pub fn into_stdout(self) -> Result<Vec<u8>, GitError> {
        self.into_stdout_if(&[0])
    }

    /// What it printed, if it ended with one of these codes.
    pub fn into_stdout_if(self, codes: &[i32]) -> Result<Vec<u8>, GitError> {
        if self.0.status.and_then(|it| it.code()).is_some_and(|code| codes.contains(&code)) {
            return Ok(self.0.stdout);
        }
        let complaint = self.0.error_text();
        Err(GitError::Failed(complaint.lines().next().unwrap_or("git failed").to_owned()))
    }
}

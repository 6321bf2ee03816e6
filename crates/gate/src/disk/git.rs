//! Asking git, in a way that runs no program which a repository's settings name.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use vetogate_effects::{GitQuestion, MAX_TEXT_BYTES};
use vetogate_sys::{Checkout, GitError, Memo, System, files};

use super::status::Status;

const STATUS: [&str; 7] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    // Looking inside a submodule would run git there, under that one's settings.
    "--ignore-submodules=dirty",
];

pub struct Git<'a> {
    system: &'a System,
    outputs: Memo<Option<Rc<[u8]>>>,
    statuses: Memo<Option<Rc<Status>>>,
    timed_out: OnceCell<Duration>,
}

impl<'a> Git<'a> {
    pub fn new(system: &'a System) -> Self {
        Self {
            system,
            outputs: Memo::default(),
            statuses: Memo::default(),
            timed_out: OnceCell::new(),
        }
    }

    pub fn status(&self, root: &Path) -> Option<Rc<Status>> {
        self.statuses.get(root, || {
            let mut arguments = self.without_filters(root)?;
            arguments.extend(STATUS.map(str::to_owned));
            Some(Rc::new(Status::parse(root, &self.run(root, &arguments, b"").ok()?)))
        })
    }

    pub fn answer(&self, root: &Path, question: GitQuestion<'_>) -> Option<Vec<String>> {
        match question {
            GitQuestion::Setting(name) => {
                let name = canonical_name(name);
                let settings = self.settings(root)?.into_iter();
                Some(settings.filter(|(key, _)| *key == name).map(|(_, value)| value).collect())
            }
            GitQuestion::Commit(name) => {
                let commit = format!("{}^{{commit}}", revision(name)?);
                let lines = self.lines(root, &["rev-parse", "--quiet", "--verify", &commit])?;
                // A range is echoed before it is found not to be one commit.
                Some(lines.into_iter().filter(|_| !name.contains("..")).collect())
            }
            GitQuestion::Differing(name) => {
                // Two commits are compared, so no filter runs on the work tree.
                let name = revision(name)?;
                let range = if name.contains("..") { name } else { &format!("{name}..HEAD") };
                let arguments = ["diff", "--name-only", "--no-renames", "-z", range, "--"];
                self.names(root, &arguments)
            }
            GitQuestion::ChangedBy(words) => {
                let mut arguments =
                    vec!["log", "--format=", "--name-only", "--no-renames", "--root", "-m", "-z"];
                for word in words {
                    let chooses = ["--all", "--reflog", "--no-walk"].contains(&word.as_str())
                        || word.starts_with("--max-count=");
                    arguments.push(if chooses { word } else { revision(word)? });
                }
                arguments.push("--");
                self.names(root, &arguments)
            }
            GitQuestion::Commits { of, without } => {
                let mut arguments =
                    vec!["log", "--ignore-missing", "--format=%H %s", revisions(of)?];
                // A deletion has no source, and so loses all.
                arguments.extend(revisions(without).into_iter().flat_map(|it| ["--not", it]));
                arguments.push("--");
                self.lines(root, &arguments)
            }
            GitQuestion::Stashes => self.lines(root, &["stash", "list", "--format=%gs"]),
            GitQuestion::Branches => {
                self.lines(root, &["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])
            }
            GitQuestion::CommitsOnlyOn { branch, kept, gone } => {
                let tip = format!("refs/heads/{branch}");
                let names = gone.iter().map(String::as_str).chain([branch]);
                let excluded: Vec<_> = names.map(|name| format!("--exclude={name}")).collect();
                let mut arguments = vec!["log", "--ignore-missing", "--format=%s", &tip, "--not"];
                arguments.extend(excluded.iter().map(String::as_str));
                arguments.extend(["--branches", "--tags", "--remotes"]);
                arguments.extend(kept.and_then(revision));
                arguments.push("--");
                self.lines(root, &arguments)
            }
        }
    }

    /// Options that switch off every filter, since `git status` runs them on files that may have
    /// changed. `None` if a filter has a name that no option can spell.
    fn without_filters(&self, root: &Path) -> Option<Vec<String>> {
        let mut options = Vec::new();
        if !self.may_have_filters(root) {
            return Some(options);
        }
        for (key, _) in self.settings(root)?.iter().filter(|(key, _)| key.starts_with("filter.")) {
            if key.contains(['=', char::REPLACEMENT_CHARACTER]) {
                return None;
            }
            options.extend(["-c".to_owned(), format!("{key}=")]);
        }
        Some(options)
    }

    /// Reading the settings files spares most calls a second run of git.
    fn may_have_filters(&self, root: &Path) -> bool {
        let Some(own) = Checkout::at(root).and_then(|it| it.settings_files()) else { return true };
        let users = [
            self.system.home.join(".gitconfig"),
            self.system.config.with_file_name("git").join("config"),
        ];
        own.iter().chain(&users).any(|file| match files::read(file, MAX_TEXT_BYTES) {
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
                bytes.len() == MAX_TEXT_BYTES
                    || text.contains("[filter")
                    || text.contains("[include")
            }
            Err(_) => file.exists(),
        })
    }

    fn settings(&self, root: &Path) -> Option<Vec<(String, String)>> {
        let output = self.output(root, &["config", "--null", "--list"])?;
        let text = String::from_utf8_lossy(&output);
        let pairs =
            text.split_terminator('\0').map(|it| it.split_once('\n').unwrap_or((it, "true")));
        Some(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    fn names(&self, root: &Path, arguments: &[&str]) -> Option<Vec<String>> {
        let output = self.output(root, arguments)?;
        let names = String::from_utf8_lossy(&output);
        Some(names.split('\0').filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    fn lines(&self, root: &Path, arguments: &[&str]) -> Option<Vec<String>> {
        let output = self.output(root, arguments)?;
        Some(String::from_utf8_lossy(&output).lines().map(str::to_owned).collect())
    }

    pub fn output(&self, root: &Path, arguments: &[&str]) -> Option<Rc<[u8]>> {
        let mut key = root.as_os_str().to_owned();
        key.push(format!("\0{}", arguments.join("\0")));
        self.outputs.get(key, || self.run(root, arguments, b"").ok().map(Rc::from))
    }

    /// Once git has hung it is not tried again, so one call waits for one timeout at most.
    pub fn run(
        &self,
        root: &Path,
        arguments: &[impl AsRef<OsStr>],
        input: &[u8],
    ) -> Result<Vec<u8>, GitError> {
        if let Some(timeout) = self.timed_out.get() {
            return Err(GitError::TimedOut(*timeout));
        }
        let exited = vetogate_sys::Git::isolated(self.system, root).run(arguments, input);
        if let Err(GitError::TimedOut(timeout)) = exited {
            self.timed_out.get_or_init(|| timeout);
        }
        // With `--quiet`, 1 is the answer "there is none".
        let quiet = arguments.iter().any(|argument| argument.as_ref() == "--quiet");
        exited?.into_stdout_if(if quiet { &[0, 1] } else { &[0] })
    }
}

/// The agent's word, unless git would take it for an option.
fn revision(name: &str) -> Option<&str> {
    (!name.starts_with('-')).then_some(name)
}

/// A revision, or one of the options that stand for several.
fn revisions(name: &str) -> Option<&str> {
    let is_set = matches!(name, "--branches" | "--tags") || name.starts_with("--remotes=");
    if is_set { Some(name) } else { revision(name).filter(|name| !name.is_empty()) }
}

/// As git lists it: only the part between the first and the last dot keeps its letter case.
fn canonical_name(name: &str) -> String {
    let (section, rest) = name.split_once('.').unwrap_or((name, ""));
    let (middle, key) = rest.split_at(rest.rfind('.').unwrap_or(0));
    format!("{}.{middle}{}", section.to_ascii_lowercase(), key.to_ascii_lowercase())
}

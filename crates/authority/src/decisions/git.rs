//! Git in the decisions folder: no hooks, no prompts and no endless wait.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use vetogate_sys::{System, git_in};

const OVERRIDES: [&str; 2] = ["protocol.ext.allow=never", "maintenance.auto=false"];
const NO_PROMPTS: [(&str, &str); 4] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("LC_ALL", "C"),
];
/// The variables of git's that reach a remote. The rest could point it at another repository.
const KEPT: [&str; 5] =
    ["GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSL_CAINFO", "GIT_ASKPASS", "GIT_CONFIG_NOSYSTEM"];
const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Git<'a> {
    pub system: &'a System,
    pub folder: &'a Path,
}

impl Git<'_> {
    /// What it prints, or else the first line of its complaint.
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        self.output(arguments).unwrap_or_else(|error| Err(format!("git cannot be run: {error}")))
    }

    fn output(&self, arguments: &[&str]) -> io::Result<Result<String, String>> {
        let mut git = git_in(&self.system.git().ok_or(io::ErrorKind::NotFound)?, self.folder);
        let names = std::env::vars_os().flat_map(|(name, _)| name.into_string());
        for name in names.filter(|name| name.starts_with("GIT_") && !KEPT.contains(&name.as_str()))
        {
            git.env_remove(name);
        }
        git.envs(NO_PROMPTS).env("HOME", &self.system.home).process_group(0);
        git.arg("--literal-pathspecs");
        git.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        let mut child =
            git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (printed, complaint) = (drain(child.stdout.take())?, drain(child.stderr.take())?);
        let Ok(printed) = printed.recv_timeout(TIMEOUT) else {
            // Unlike a kill, this lets git remove its lock files, and reaches its helpers.
            let group = rustix::process::Pid::from_child(&child);
            rustix::process::kill_process_group(group, rustix::process::Signal::TERM)?;
            return Ok(Err(format!("git took more than {} seconds", TIMEOUT.as_secs())));
        };
        if child.wait()?.success() {
            return Ok(Ok(printed.trim_end().to_owned()));
        }
        let complaint = complaint.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        Ok(Err(complaint.lines().next().unwrap_or("git failed").to_owned()))
    }

    /// Commits these files alone, whatever else is staged.
    pub fn commit(&self, files: &[&str], message: &str, signer: &str) -> Result<(), String> {
        self.run(&[&["add", "--"], files].concat())?;
        if self.run(&[&["status", "--porcelain", "--"], files].concat())?.is_empty() {
            return Ok(());
        }
        let name = format!("user.name={signer}");
        let identity = match self.run(&["var", "GIT_COMMITTER_IDENT"]) {
            Ok(_) => Vec::new(),
            Err(_) => vec!["-c", &name, "-c", "user.email=vetogate@localhost"],
        };
        let commit = ["commit", "--quiet", "--only", "--message", message, "--"];
        self.run(&[identity.as_slice(), &commit, files].concat()).map(drop)
    }

    /// Brings in what the remote has, and returns whether that was anything.
    pub fn pull(&self) -> Result<bool, String> {
        let Some((remote, branch)) = self.remote() else { return Ok(false) };
        self.run(&["fetch", "--quiet", &remote])?;
        let theirs = format!("refs/remotes/{remote}/{branch}");
        let theirs = ["@{upstream}", &theirs].into_iter().find(|name| self.has(name));
        let Some(theirs) = theirs else { return Ok(false) };
        if self.run(&["merge-base", "--is-ancestor", theirs, "HEAD"]).is_ok() {
            return Ok(false);
        }
        self.stage_twins(theirs)?;
        if self.run(&["merge", "--quiet", "--ff-only", theirs]).is_err() {
            let rebase = self.run(&["rebase", "--quiet", "--autostash", theirs]);
            // HEAD was on a branch, so a rebase that is under way now is this one.
            rebase.inspect_err(|_| drop(self.run(&["rebase", "--abort"])))?;
        }
        Ok(true)
    }

    /// Git brings in no file that is here untracked, not even the very draft that was merged there.
    fn stage_twins(&self, theirs: &str) -> Result<(), String> {
        let untracked = self.run(&["ls-files", "-z", "--others"])?;
        for name in untracked.split('\0').filter(|name| name.ends_with(".md")) {
            let blob =
                self.run(&["rev-parse", "--quiet", "--verify", &format!("{theirs}:./{name}")]);
            if blob.is_ok() && blob == self.run(&["hash-object", "--", name]) {
                self.run(&["add", "--", name])?;
            }
        }
        Ok(())
    }

    pub fn push(&self) -> Result<(), String> {
        let Some((remote, _)) = self.remote() else { return Ok(()) };
        let push = || self.run(&["push", "--quiet", "--set-upstream", &remote, "HEAD"]);
        // Someone else may have signed meanwhile.
        push().or_else(|why| if self.pull()? { push() } else { Err(why) }).map(drop)
    }

    pub fn branch(&self) -> Option<String> {
        self.run(&["symbolic-ref", "--quiet", "--short", "HEAD"]).ok()
    }

    pub fn has(&self, revision: &str) -> bool {
        self.run(&["rev-parse", "--quiet", "--verify", revision]).is_ok()
    }

    /// The remote of the present branch, and that branch.
    fn remote(&self) -> Option<(String, String)> {
        let branch = self.branch()?;
        let named = self.run(&["config", &format!("branch.{branch}.remote")]).ok();
        let remote =
            named.or_else(|| self.run(&["remote"]).ok()?.lines().next().map(Into::into))?;
        Some((remote, branch))
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> io::Result<mpsc::Receiver<String>> {
    let (mut pipe, (sender, receiver)) = (pipe.ok_or(io::ErrorKind::BrokenPipe)?, mpsc::channel());
    thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        // What came before a failure is all that there is to tell.
        let _ = pipe.read_to_end(&mut bytes);
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    })?;
    Ok(receiver)
}

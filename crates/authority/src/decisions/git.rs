//! Committing, pulling and pushing in the repository that holds the decisions.

use vetogate_sys::Git;

pub struct Repository<'a>(pub Git<'a>);

impl Repository<'_> {
    /// What git prints, or else the first line of its complaint.
    pub fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let printed = self.0.text(arguments).map_err(|error| error.to_string())?;
        Ok(printed.trim_end().to_owned())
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
        self.stage_identical(theirs)?;
        if self.run(&["merge", "--quiet", "--ff-only", theirs]).is_err() {
            let rebase = self.run(&["rebase", "--quiet", "--autostash", theirs]);
            // HEAD was on a branch before, so the only rebase to abort is our own.
            rebase.inspect_err(|_| drop(self.run(&["rebase", "--abort"])))?;
        }
        Ok(true)
    }

    /// Git refuses to merge over an untracked file, even one with the very same content, such as a
    /// plan that was written here and merged there. So those are staged first.
    fn stage_identical(&self, theirs: &str) -> Result<(), String> {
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

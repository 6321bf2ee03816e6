//! Asking git, in a way that runs no program which a repository's settings name.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use vetogate_effects::{GitQuestion, Unknown};
use vetogate_sys::{Checkout, GitError, Memo, System};

use super::query::Query;
use super::settings::may_mention;

pub struct Git<'a> {
    system: &'a System,
    outputs: Memo<Result<Rc<[u8]>, GitError>>,
    filter_options: Memo<Result<Vec<String>, GitError>>,
    timed_out: OnceCell<Duration>,
}

impl<'a> Git<'a> {
    pub fn new(system: &'a System) -> Self {
        Self {
            system,
            outputs: Memo::default(),
            filter_options: Memo::default(),
            timed_out: OnceCell::new(),
        }
    }

    /// For a command that reads the files of the work tree.
    pub fn run_unfiltered(
        &self,
        root: &Path,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<Vec<u8>, GitError> {
        let mut words = self.filter_options.get(root, || self.without_filters(root))?;
        words.extend(arguments.iter().map(|&word| word.to_owned()));
        self.run(root, &words, input)
    }

    pub fn has_filters(&self, root: &Path) -> Result<bool, GitError> {
        Ok(!self.filter_options.get(root, || self.without_filters(root))?.is_empty())
    }

    /// The blob that each regular file would be stored as, were there no filters.
    pub fn blobs_of<'p>(
        &self,
        root: &Path,
        files: impl Iterator<Item = &'p Path>,
    ) -> Result<Vec<String>, GitError> {
        // Quoted, since a name may hold a line break.
        let quoted = |file: &Path| {
            let name = file.strip_prefix(root).unwrap_or(file).as_os_str().as_bytes();
            let escaped: String = name.iter().map(|byte| format!("\\{byte:03o}")).collect();
            format!("\"{escaped}\"\n")
        };
        let input: String = files.map(quoted).collect();
        if input.is_empty() {
            return Ok(Vec::new());
        }
        let blobs =
            self.run_unfiltered(root, &["hash-object", "--stdin-paths"], input.as_bytes())?;
        Ok(String::from_utf8_lossy(&blobs).lines().map(str::to_owned).collect())
    }

    /// `None` if the question names a revision that is not there.
    pub fn answer(
        &self,
        root: &Path,
        question: GitQuestion<'_>,
    ) -> Result<Option<Vec<String>>, Unknown> {
        if let GitQuestion::Setting(name) = question {
            let (name, settings) =
                (canonical_name(name), self.settings(root).map_err(unknown(root))?);
            return Ok(Some(
                settings
                    .into_iter()
                    .filter(|(key, _)| *key == name)
                    .map(|(_, value)| value)
                    .collect(),
            ));
        }
        let Some(Query { arguments, revisions }) = Query::of(question) else { return Ok(None) };
        let [arguments, revisions] =
            [&arguments, &revisions].map(|words| Vec::from_iter(words.iter().map(String::as_str)));
        if let GitQuestion::Ignored(name) = question {
            // Git says "not ignored" by failing.
            return match self.cached(root, &arguments) {
                Ok(_) => Ok(Some(vec![name.to_owned()])),
                Err(GitError::Failed(_)) => Ok(Some(Vec::new())),
                Err(error) => Err(unknown(root)(error)),
            };
        }
        let Some(output) = self.output_about(root, &revisions, &arguments)? else {
            return Ok(None);
        };
        let text = String::from_utf8_lossy(&output);
        Ok(Some(match question {
            // A range is echoed before it is found not to be one commit.
            GitQuestion::Commit(name) if name.contains("..") => Vec::new(),
            GitQuestion::Resolved => {
                text.split('\0').filter_map(|it| Some(it.split_once('\t')?.1.to_owned())).collect()
            }
            _ if arguments.contains(&"-z") => {
                text.split('\0').filter(|name| !name.is_empty()).map(str::to_owned).collect()
            }
            _ => text.lines().map(str::to_owned).collect(),
        }))
    }

    /// The output of a command about these revisions. `None` if it fails since one is not there:
    /// git then works, and cannot resolve them.
    pub fn output_about(
        &self,
        root: &Path,
        revisions: &[&str],
        arguments: &[&str],
    ) -> Result<Option<Rc<[u8]>>, Unknown> {
        let fails =
            |arguments: &[&str]| matches!(self.cached(root, arguments), Err(GitError::Failed(_)));
        match self.cached(root, arguments) {
            Err(GitError::Failed(_))
                if !revisions.is_empty()
                    && fails(&[&["rev-parse"], revisions, &["--"]].concat())
                    && self.cached(root, &["rev-parse", "--git-dir"]).is_ok() =>
            {
                Ok(None)
            }
            output => output.map(Some).map_err(unknown(root)),
        }
    }

    /// Options that switch off every filter, since `git status` runs them on files that may have
    /// changed.
    fn without_filters(&self, root: &Path) -> Result<Vec<String>, GitError> {
        if Checkout::at(root).is_some_and(|it| !may_mention(self.system, &it, &["[filter"])) {
            return Ok(Vec::new());
        }
        vetogate_sys::Git::without_filters(self.settings(root)?.iter().map(|(key, _)| key.as_str()))
    }

    fn settings(&self, root: &Path) -> Result<Vec<(String, String)>, GitError> {
        let output = self.cached(root, &["config", "--null", "--list"])?;
        let text = String::from_utf8_lossy(&output);
        let pairs =
            text.split_terminator('\0').map(|it| it.split_once('\n').unwrap_or((it, "true")));
        Ok(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    pub fn lines(&self, root: &Path, arguments: &[&str]) -> Result<Vec<String>, Unknown> {
        let output = self.output(root, arguments)?;
        Ok(String::from_utf8_lossy(&output).lines().map(str::to_owned).collect())
    }

    pub fn output(&self, root: &Path, arguments: &[&str]) -> Result<Rc<[u8]>, Unknown> {
        self.cached(root, arguments).map_err(unknown(root))
    }

    fn cached(&self, root: &Path, arguments: &[&str]) -> Result<Rc<[u8]>, GitError> {
        let mut key = root.as_os_str().to_owned();
        key.push(format!("\0{}", arguments.join("\0")));
        self.outputs.get(key, || self.run(root, arguments, b"").map(Rc::from))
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

pub fn unknown(root: &Path) -> impl FnOnce(GitError) -> Unknown {
    move |error| Unknown::about("what git knows of", root, error)
}

/// As git lists it: only the part between the first and the last dot keeps its letter case.
fn canonical_name(name: &str) -> String {
    let (section, rest) = name.split_once('.').unwrap_or((name, ""));
    let (middle, key) = rest.split_at(rest.rfind('.').unwrap_or(0));
    format!("{}.{middle}{}", section.to_ascii_lowercase(), key.to_ascii_lowercase())
}

//! Running git on a git folder, whether or not a `.git` still leads there.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use vetogate_sys::{Git, GitError, System};

use crate::objects::BlobId;

/// By their paths from the top of the work tree.
pub type ChangedFiles = BTreeMap<PathBuf, Option<String>>;

#[derive(Clone, Copy)]
pub struct Repository<'a> {
    pub system: &'a System,
    pub git_folder: &'a Path,
    /// Where git runs: the top of the work tree, or for work on refs and objects any folder.
    pub folder: &'a Path,
    pub deadline: Instant,
}

impl<'a> Repository<'a> {
    /// For what needs no work tree.
    pub fn bare(system: &'a System, git_folder: &'a Path, deadline: Instant) -> Self {
        Self { system, git_folder, folder: git_folder, deadline }
    }

    pub fn run(self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
        self.run_with(Git::isolated(self.system, self.folder), arguments, input)
    }

    pub(super) fn run_with(
        self,
        git: Git<'_>,
        arguments: &[&str],
        input: &[u8],
    ) -> Result<Vec<u8>, GitError> {
        let mut all: Vec<OsString> = vec!["--git-dir".into(), self.git_folder.into()];
        let options = ["--work-tree=.", "--no-replace-objects", "--literal-pathspecs"];
        all.extend(options.iter().chain(arguments).map(|it| OsStr::new(it).to_owned()));
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        // With `--quiet`, 1 is the answer "there is none".
        let codes: &[i32] = if arguments.contains(&"--quiet") { &[0, 1] } else { &[0] };
        git.within(time_left.max(Duration::from_secs(1))).run(&all, input)?.into_stdout_if(codes)
    }

    pub fn lines(self, arguments: &[&str], input: &str) -> Result<Vec<String>, GitError> {
        let output = self.run(arguments, input.as_bytes())?;
        Ok(String::from_utf8_lossy(&output).lines().map(str::to_owned).collect())
    }

    /// Those of these objects that the repository has.
    pub fn present<'o>(
        self,
        objects: impl IntoIterator<Item = &'o str>,
    ) -> Result<BTreeSet<String>, GitError> {
        let input = one_a_line(objects, "");
        let lines = self.lines(&["cat-file", "--batch-check=%(objectname)"], &input)?;
        Ok(lines.into_iter().filter(|line| !line.contains(' ')).collect())
    }

    /// The contents of those of these files that the repository has.
    pub fn blobs(self, ids: &[BlobId]) -> Result<Vec<(BlobId, Vec<u8>)>, GitError> {
        let input: String = ids.iter().map(|id| hex::encode(id) + "\n").collect();
        let output = self.run(&["cat-file", "--batch=%(objectsize)"], input.as_bytes())?;
        let mut rest = output.as_slice();
        let read = |id: &BlobId| {
            let line = rest.split_off(..=rest.iter().position(|&byte| byte == b'\n')?)?;
            let size: usize = str::from_utf8(line).ok()?.trim_end().parse().ok()?;
            Some((*id, rest.split_off(..=size)?.split_last()?.1.to_vec()))
        };
        Ok(ids.iter().filter_map(read).collect())
    }

    /// The objects that can be reached from `tips` and not from `others`. One that git has
    /// pruned is passed over.
    pub fn reachable<'o>(
        self,
        options: &[&str],
        tips: impl IntoIterator<Item = &'o str>,
        others: impl IntoIterator<Item = &'o str>,
    ) -> Result<Vec<String>, GitError> {
        let arguments = [&["rev-list", "--ignore-missing"], options, &["--stdin"]].concat();
        self.lines(&arguments, &(one_a_line(tips, "") + &one_a_line(others, "^")))
    }

    /// Each file that these commits change, with its blob in the first of them that does so.
    /// A file that is removed has none.
    pub fn changed_by(self, commits: &[String]) -> Result<ChangedFiles, GitError> {
        let mut files = ChangedFiles::new();
        if commits.is_empty() {
            return Ok(files);
        }
        let diff = ["diff-tree", "--stdin", "-r", "-c", "--raw", "--root", "--no-commit-id", "-z"];
        let output =
            self.run(&diff, one_a_line(commits.iter().map(String::as_str), "").as_bytes())?;
        let mut parts = output.split(|&byte| byte == 0);
        while let Some((fields, name)) = parts.next().zip(parts.next()) {
            // The fields end with the new blob and a status.
            let blob = fields.rsplit(|&byte| byte == b' ').nth(1).unwrap_or_default();
            let blob = blob
                .iter()
                .any(|&digit| digit != b'0')
                .then(|| String::from_utf8_lossy(blob).into_owned());
            files.entry(OsStr::from_bytes(name).into()).or_insert(blob);
        }
        Ok(files)
    }

    /// Options that keep git from running a filter, as it may on any file when it writes the index.
    pub(super) fn without_filters(self) -> Result<Vec<String>, GitError> {
        let keys = self.run(&["config", "--list", "--name-only", "-z"], b"")?;
        Git::without_filters(String::from_utf8_lossy(&keys).split('\0'))
    }
}

pub fn one_a_line<'o>(objects: impl IntoIterator<Item = &'o str>, prefix: &str) -> String {
    objects.into_iter().flat_map(|object| [prefix, object, "\n"]).collect()
}

//! Running git on a git folder, whether or not a `.git` still leads there.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::{Duration, Instant};

use vetogate_sys::{Git, GitError, System};

use crate::objects::BlobId;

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
}

pub fn one_a_line<'o>(objects: impl IntoIterator<Item = &'o str>, prefix: &str) -> String {
    objects.into_iter().flat_map(|object| [prefix, object, "\n"]).collect()
}

//! Reading commits as data. Nothing is checked out, and no commit's date or author is looked at.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};
use vetogate_sys::{System, git_in};

use super::tree::{Change, Entry, Tree, name_of};

const MAX_BLOB_BYTES: u64 = 256 << 20;

/// A file's contents before and after. `None` is no file.
pub type Sides = [Option<Vec<u8>>; 2];

pub struct Repo {
    program: PathBuf,
    pub top: PathBuf,
}

impl Repo {
    /// The repository that holds `folder`, and the way from its top to there.
    pub fn holding(system: &System, folder: &Path) -> Result<(Self, String)> {
        let program = system.git().context("git is not installed")?;
        let inside = Self { program, top: folder.to_owned() };
        let found = inside.text(&["rev-parse", "--show-toplevel", "--show-prefix"]);
        let found = found.with_context(|| format!("{} is in no repository", folder.display()))?;
        let (top, prefix) = found.split_once('\n').unwrap_or((&found, ""));
        Ok((Self { top: top.into(), ..inside }, prefix.to_owned()))
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = git_in(&self.program, &self.top);
        // A git hook sets these for its own repository, and we may be asking about another.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env("GIT_OPTIONAL_LOCKS", "0");
        git.args(["--no-replace-objects", "--literal-pathspecs"]).args(arguments);
        git
    }

    fn output(&self, arguments: &[&str]) -> Result<Output> {
        self.command(arguments).stdin(Stdio::null()).output().context("cannot run git")
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.output(arguments)?;
        ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').to_owned())
    }

    pub fn commit(&self, name: &str) -> Result<String> {
        let revision = format!("{name}^{{commit}}");
        let id = self.text(&["rev-parse", "--quiet", "--verify", "--end-of-options", &revision]);
        id.ok().with_context(|| format!("`{name}` names no commit here; it may have to be fetched"))
    }

    /// The branch that work is usually merged into.
    pub fn trunk(&self) -> Result<&'static str> {
        let names = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
        let found = names.into_iter().find(|name| self.commit(name).is_ok());
        found.context("there is no main branch to compare with: name one with --base")
    }

    /// The name of the local branch that a revision stands for.
    pub fn branch_named(&self, revision: &str) -> Option<String> {
        let asked = ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision];
        let name = self.text(&asked).ok()?;
        let remote = || Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        name.strip_prefix("refs/heads/").or_else(remote).map(str::to_owned)
    }

    pub fn tree(&self, id: &str) -> Result<Tree> {
        let listing = self.bytes(&["ls-tree", "-r", "-z", "--full-tree", id])?;
        let entries = listing.split(|&byte| byte == 0).filter_map(|line| {
            let ([mode, _, id], path) = fields(line)?;
            Some((path, Entry { mode: mode.to_owned(), id: id.to_owned() }))
        });
        Ok(Tree(entries.collect()))
    }

    /// What `base` would hold once `head` is merged into it. Where they conflict, `head` wins.
    pub fn merged(&self, base: &str, head: &str) -> Result<Tree> {
        let Ok(fork) = self.text(&["merge-base", base, head]) else {
            bail!("the branch shares no history with the base; a shallow clone needs all of it");
        };
        if fork == base {
            return self.tree(head);
        }
        let output =
            self.output(&["merge-tree", "--write-tree", "-z", "--no-messages", base, head])?;
        ensure!(
            matches!(output.status.code(), Some(0 | 1)) && !output.stdout.is_empty(),
            "a branch that is behind its base takes git 2.38 or later, or a rebase: {}",
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default()
        );
        let mut lines = output.stdout.split(|&byte| byte == 0);
        let mut tree = self.tree(&String::from_utf8_lossy(lines.next().unwrap_or_default()))?;
        // The stages of each conflict come in order: the ancestor's, the base's, the branch's.
        for ([mode, id, stage], path) in lines.filter_map(fields) {
            match stage {
                "3" => tree.0.insert(path, Entry { mode: mode.to_owned(), id: id.to_owned() }),
                _ => tree.0.remove(&path),
            };
        }
        Ok(tree)
    }

    /// Every file that `folder` has held in the history of `head`, in the first form that it had.
    pub fn first_versions(&self, head: &str, folder: &str) -> Result<Tree> {
        let options = "log --topo-order --full-history --root --raw -z --no-abbrev --no-renames \
                       --format= --diff-filter=A";
        let folder = format!("./{folder}");
        let arguments: Vec<_> = options.split(' ').chain([head, "--", &folder]).collect();
        let log = self.bytes(&arguments)?;
        let mut parts = log.split(|&byte| byte == 0);
        let mut tree = Tree::default();
        // Newest first, as `:OLD-MODE MODE OLD-ID ID A` and then the path.
        while let Some((change, path)) = parts.next().zip(parts.next()) {
            let change = String::from_utf8_lossy(change);
            if let [_, mode, _, id, _] = *change.split_whitespace().collect::<Vec<_>>() {
                tree.0.insert(name_of(path), Entry { mode: mode.to_owned(), id: id.to_owned() });
            }
        }
        Ok(tree)
    }

    /// The contents of entries by their keys, from one run of git.
    pub fn contents<'a, K: Ord>(
        &self,
        entries: impl IntoIterator<Item = (K, &'a Entry)>,
    ) -> Result<BTreeMap<K, Vec<u8>>> {
        let (modules, blobs): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|(_, entry)| entry.is_submodule());
        let described = |(key, entry): (K, &Entry)| (key, format!("Commit {}\n", entry.id).into());
        let mut contents: BTreeMap<_, _> = modules.into_iter().map(described).collect();
        if blobs.is_empty() {
            return Ok(contents);
        }
        let wanted: String = blobs.iter().map(|(_, entry)| format!("{}\n", entry.id)).collect();
        let mut git = self.command(&["cat-file", "--batch", "--buffer"]);
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = git.stdin.take().zip(git.stdout.take()).context("no pipe")?;
        std::thread::spawn(move || input.write_all(wanted.as_bytes()));
        let mut output = BufReader::with_capacity(1 << 16, output);
        let read = blobs.into_iter().try_for_each(|(key, _)| {
            contents.insert(key, next_blob(&mut output)?);
            anyhow::Ok(())
        });
        drop(output);
        git.wait()?;
        read.map(|()| contents)
    }

    /// Each change with its contents.
    pub fn both_sides<'a>(&self, changes: &[Change<'a>]) -> Result<Vec<(Change<'a>, Sides)>> {
        let sides =
            changes.iter().flat_map(|it| [((it.path, 0), it.before), ((it.path, 1), it.after)]);
        let mut all = self.contents(sides.filter_map(|(key, entry)| Some((key, entry?))))?;
        Ok(changes
            .iter()
            .map(|it| (*it, [0, 1].map(|side| all.remove(&(it.path, side)))))
            .collect())
    }

    /// The paths, from the top, that differ from `HEAD` or are not tracked.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let status = self.bytes(&["status", "--porcelain", "-z", "--no-renames", "-uall"])?;
        Ok(status.split(|&byte| byte == 0).filter_map(|line| line.get(3..)).map(name_of).collect())
    }
}

/// A line of three words, a tab and a path.
fn fields(line: &[u8]) -> Option<([&str; 3], String)> {
    let mut halves = line.splitn(2, |&byte| byte == b'\t');
    let mut words = str::from_utf8(halves.next()?).ok()?.split(' ');
    Some(([words.next()?, words.next()?, words.next()?], name_of(halves.next()?)))
}

fn next_blob(output: &mut impl BufRead) -> Result<Vec<u8>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
    let size = size.with_context(|| format!("git lacks an object: {}", header.trim_end()))?;
    ensure!(size <= MAX_BLOB_BYTES, "a guarded file is larger than 256 MiB: {}", header.trim_end());
    let mut bytes = Vec::with_capacity(size as usize + 1);
    output.take(size + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.pop() == Some(b'\n') && bytes.len() as u64 == size, "git ended early");
    Ok(bytes)
}

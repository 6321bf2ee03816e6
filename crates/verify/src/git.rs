//! Reading commits as data. Nothing is checked out, and no commit's date or author is looked at.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use vetogate_sys::{Git, System};

use crate::tree::{GitTree, TreeChange, TreeEntry, name_of};

const MAX_BLOB_BYTES: u64 = 256 << 20;

/// A file's contents before and after. `None` is no file.
pub type Sides = [Option<Vec<u8>>; 2];

pub struct GitRepo {
    system: System,
    pub top: PathBuf,
}

impl GitRepo {
    /// The repository that holds `folder`, and that folder's path from its top.
    pub fn holding(system: &System, folder: &Path) -> Result<(Self, String)> {
        system.git().context("git is not installed")?;
        let inside = Self { system: system.clone(), top: folder.to_owned() };
        let found = inside.text(&["rev-parse", "--show-toplevel", "--show-prefix"]);
        let found = found.with_context(|| format!("{} is in no repository", folder.display()))?;
        let (top, prefix) = found.split_once('\n').unwrap_or((&found, ""));
        Ok((Self { top: top.into(), ..inside }, prefix.to_owned()))
    }

    fn git(&self) -> Git<'_> {
        Git::as_user(&self.system, &self.top)
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.git().bytes(arguments).context("git")
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        self.git().text(arguments).context("git")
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

    pub fn tree(&self, id: &str) -> Result<GitTree> {
        let listing = self.bytes(&["ls-tree", "-r", "-z", "--full-tree", id])?;
        let entries = listing.split(|&byte| byte == 0).filter_map(|line| {
            let ([mode, _, id], path) = fields(line)?;
            Some((path, TreeEntry { mode: mode.to_owned(), id: id.to_owned() }))
        });
        Ok(GitTree(entries.collect()))
    }

    /// What `base` would hold once `head` is merged into it. Where they conflict, `head` wins.
    pub fn merged(&self, base: &str, head: &str) -> Result<GitTree> {
        let Ok(fork) = self.text(&["merge-base", base, head]) else {
            bail!("the branch shares no history with the base; a shallow clone needs all of it");
        };
        if fork == base {
            return self.tree(head);
        }
        let merge = ["merge-tree", "--write-tree", "-z", "--no-messages", base, head];
        let too_old = "a branch that is behind its base takes git 2.38 or later, or a rebase";
        let output = self.git().run(&merge, b"")?.into_stdout_if(&[0, 1]).context(too_old)?;
        ensure!(!output.is_empty(), too_old);
        let mut lines = output.split(|&byte| byte == 0);
        let mut tree = self.tree(&String::from_utf8_lossy(lines.next().unwrap_or_default()))?;
        // The stages of each conflict come in order: the ancestor's, the base's, the branch's.
        for ([mode, id, stage], path) in lines.filter_map(fields) {
            match stage {
                "3" => tree.0.insert(path, TreeEntry { mode: mode.to_owned(), id: id.to_owned() }),
                _ => tree.0.remove(&path),
            };
        }
        Ok(tree)
    }

    /// Every file that `folder` has held in the history of `head`, in the first form that it had.
    pub fn first_versions(&self, head: &str, folder: &str) -> Result<GitTree> {
        let options = "log --topo-order --full-history --root --raw -z --no-abbrev --no-renames \
                       --format= --diff-filter=A";
        let folder = format!("./{folder}");
        let arguments: Vec<_> = options.split(' ').chain([head, "--", &folder]).collect();
        let log = self.bytes(&arguments)?;
        let mut parts = log.split(|&byte| byte == 0);
        let mut tree = GitTree::default();
        // Newest first, as `:OLD-MODE MODE OLD-ID ID A` and then the path.
        while let Some((change, path)) = parts.next().zip(parts.next()) {
            let change = String::from_utf8_lossy(change);
            if let [_, mode, _, id, _] = *change.split_whitespace().collect::<Vec<_>>() {
                tree.0
                    .insert(name_of(path), TreeEntry { mode: mode.to_owned(), id: id.to_owned() });
            }
        }
        Ok(tree)
    }

    /// The contents of entries by their keys, from one run of git.
    pub fn contents<'a, K: Ord>(
        &self,
        entries: impl IntoIterator<Item = (K, &'a TreeEntry)>,
    ) -> Result<BTreeMap<K, Vec<u8>>> {
        let (modules, blobs): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|(_, entry)| entry.is_submodule());
        let described =
            |(key, entry): (K, &TreeEntry)| (key, format!("Commit {}\n", entry.id).into());
        let mut contents: BTreeMap<_, _> = modules.into_iter().map(described).collect();
        if blobs.is_empty() {
            return Ok(contents);
        }
        let wanted: String = blobs.iter().map(|(_, entry)| format!("{}\n", entry.id)).collect();
        let batch = self.git().run(&["cat-file", "--batch", "--buffer"], wanted.as_bytes())?;
        let batch = batch.into_stdout().context("git")?;
        let mut rest = batch.as_slice();
        for (key, _) in blobs {
            contents.insert(key, next_blob(&mut rest)?);
        }
        Ok(contents)
    }

    /// Each change with its contents.
    pub fn both_sides<'a>(
        &self,
        changes: &[TreeChange<'a>],
    ) -> Result<Vec<(TreeChange<'a>, Sides)>> {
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

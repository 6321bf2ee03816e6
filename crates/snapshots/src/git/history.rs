//! Reading refs and stashes, and packing the objects that no remote has.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use vetogate_sys::{GitError, System, files};

use super::command::{Repository, one_a_line};
use super::form::{History, Pack, Refs, Stash, Target, Worktree};
use super::stamps::UNNAMED_COMMITS;
use crate::error::Result;
use crate::objects::{Objects, Stored};

/// A chain of packs is begun anew once it has doubled, and grown by this much. That sheds the
/// objects that are no longer wanted, at a cost that stays in proportion.
const CHAIN_SLACK_BYTES: u64 = 16 << 20;

enum Chain {
    /// Its last pack, unless remotes have everything.
    Kept(Option<Stored<Pack>>),
    NotKept,
}

/// The repository that these checkouts share. No pack is larger than `most_bytes`.
pub fn read_history(
    git: Repository<'_>,
    objects: &Objects,
    worktrees: &[&Worktree],
    earlier: Option<&History>,
    most_bytes: u64,
) -> Result<History> {
    let mut refs = read_refs(git)?;
    for worktree in worktrees {
        refs.unnamed.extend(unnamed_objects(objects, worktree)?);
    }
    // One object that is missing would fail the pack of all the others.
    if !refs.unnamed.is_empty() {
        refs.unnamed = git.present(refs.unnamed.iter().map(String::as_str))?;
    }
    let earlier = earlier.filter(|it| it.is_kept).and_then(|earlier| {
        let (known, chain) = (objects.get(earlier.refs).ok()?, earlier.pack);
        let last = chain.map(|it| objects.get(it)).transpose().ok()?;
        let is_lean = |it: &Pack| it.chain_bytes < 2 * it.first_bytes + CHAIN_SLACK_BYTES;
        (known.pushed() == refs.pushed() && last.as_ref().is_none_or(is_lean))
            .then_some((known, chain.zip(last)))
    });
    let pack = match earlier {
        Some((known, last)) => {
            let others = known.tips();
            let new = &refs.tips() - &others;
            // Git may have pruned what the earlier packs hold.
            let others = if new.is_empty() { BTreeSet::new() } else { git.present(others)? };
            extend_chain(
                git,
                objects,
                (&new, &others.iter().map(|it| &**it).collect()),
                last,
                most_bytes,
            )
        }
        None => {
            let pushed = refs.pushed();
            extend_chain(git, objects, (&(&refs.tips() - &pushed), &pushed), None, most_bytes)
        }
    }?;
    Ok(History {
        shared_folder: git.git_folder.to_owned(),
        refs: objects.put(&refs)?,
        is_kept: matches!(pack, Chain::Kept(_)),
        pack: if let Chain::Kept(last) = pack { last } else { None },
        files: Vec::new(),
    })
}

/// A ref whose object is lost counts as not there.
pub fn read_refs(git: Repository<'_>) -> std::result::Result<Refs, GitError> {
    let mut refs = Refs::default();
    let lines = git.lines(&["for-each-ref", "--format=%(refname) %(objectname) %(symref)"], "")?;
    let present = git.present(lines.iter().filter_map(|line| line.split(' ').nth(1)))?;
    for line in &lines {
        let (name, target) = match *line.split(' ').collect::<Vec<_>>() {
            [_, object, _] if !present.contains(object) => continue,
            ["refs/stash", ..] => {
                let log = git.lines(&["log", "-g", "--format=%H %gs", "refs/stash", "--"], "")?;
                let stashes = log.iter().rev().filter_map(|line| line.split_once(' '));
                refs.stashes.extend(stashes.map(|(commit, message)| Stash {
                    commit: commit.to_owned(),
                    message: message.to_owned(),
                }));
                continue;
            }
            [name, object, ""] => (name, Target::Object(object.to_owned())),
            [name, _, other] => (name, Target::Symbolic(other.to_owned())),
            _ => continue,
        };
        refs.named.insert(name.to_owned(), target);
    }
    Ok(refs)
}

fn unnamed_objects(objects: &Objects, worktree: &Worktree) -> Result<Vec<String>> {
    let mut found =
        Vec::from_iter(worktree.head.as_ref().and_then(Target::object).map(str::to_owned));
    for name in UNNAMED_COMMITS {
        let text = files::read_text(&worktree.git_folder.join(name), 8192).unwrap_or_default();
        found.extend(text.lines().filter(|it| hex::decode(it).is_ok()).map(str::to_owned));
    }
    for entry in objects.get(worktree.index)?.values().filter(|it| !it.skip_worktree) {
        found.extend(entry.versions.iter().filter_map(|it| it.own_object().map(str::to_owned)));
    }
    Ok(found)
}

/// The chain with a pack of what `tips` reach and `others` do not.
fn extend_chain(
    git: Repository<'_>,
    objects: &Objects,
    (tips, others): (&BTreeSet<&str>, &BTreeSet<&str>),
    last: Option<(Stored<Pack>, Pack)>,
    most_bytes: u64,
) -> Result<Chain> {
    let (earlier, last) = last.unzip();
    if tips.is_empty() {
        return Ok(Chain::Kept(earlier));
    }
    let range = one_a_line(tips.iter().copied(), "") + &one_a_line(others.iter().copied(), "^");
    // With one thread, the same objects make the same pack.
    let pack = ["pack-objects", "--revs", "--stdout", "-q", "--threads=1", "--delta-base-offset"];
    let data = match size_of(git, &["--stdin"], &range) {
        Ok(0) => return Ok(Chain::Kept(earlier)),
        Ok(bytes) if bytes > most_bytes => return Ok(Chain::NotKept),
        Ok(_) => git.run(&pack, range.as_bytes()),
        Err(error) => Err(error),
    };
    let data = match data {
        // As in a partial clone, which lacks some of the objects.
        Err(GitError::Failed(_)) => return Ok(Chain::NotKept),
        data => data?,
    };
    let bytes = data.len() as u64;
    Ok(Chain::Kept(Some(objects.put(&Pack {
        data: objects.put_bytes(&data)?,
        earlier,
        first_bytes: last.as_ref().map_or(bytes, |it| it.first_bytes),
        chain_bytes: last.map_or(0, |it| it.chain_bytes) + bytes,
    })?)))
}

fn size_of(git: Repository<'_>, range: &[&str], input: &str) -> std::result::Result<u64, GitError> {
    let size = git.lines(&[&["rev-list", "--objects", "--disk-usage"], range].concat(), input)?;
    size.concat().parse().map_err(|_| GitError::Failed("git gave no size".to_owned()))
}

/// The size of what no remote has. `None` if git cannot tell.
pub fn unpushed_bytes(system: &System, git_folder: &Path) -> Option<u64> {
    let git = Repository::bare(system, git_folder, Instant::now() + Duration::from_secs(10));
    size_of(git, &["--all", "--not", "--remotes"], "").ok()
}

//! Tells from the log of `HEAD` whether commits were made by hand. Those that were only visited,
//! merged or replayed can be had again.

use vetogate_effects::Unknown;
use vetogate_sys::{Checkout, files};

use super::git::Git;
use super::{query, stopped};

/// Git is asked for the end of a longer log.
const MAX_LOG_BYTES: usize = 1 << 20;

/// One move of `HEAD`.
struct Move {
    commit: String,
    /// What stands before the colon, such as `commit (amend)`.
    action: String,
}

impl Move {
    fn new(commit: &str, message: &str) -> Self {
        let action = message.split(':').next().unwrap_or_default();
        Self { commit: commit.to_owned(), action: action.to_owned() }
    }

    fn is_by_hand(&self) -> bool {
        self.action.starts_with("commit") || self.action.ends_with("(continue)")
    }
}

/// The subjects of the commits that only a detached `HEAD` holds, if any was made by hand.
pub fn left_behind(
    git: &Git<'_>,
    checkout: &Checkout,
    kept: &[String],
) -> Result<Vec<String>, Unknown> {
    let moves = moves(git, checkout)?;
    if !moves.is_empty() && !moves.iter().any(Move::is_by_hand) {
        return Ok(Vec::new());
    }
    let mut holders = vec!["--branches", "--tags", "--remotes"];
    holders.extend(kept.iter().filter_map(|name| query::revision(name)));
    let unheld = commits_without(git, checkout, &holders)?;
    let is_rebasing = stopped::is_rebasing(checkout);
    for (place, step) in moves.iter().enumerate() {
        let stays = moves.get(place + 1).is_some_and(|before| before.commit == step.commit)
            && unheld.iter().any(|(commit, _)| *commit == step.commit);
        if step.is_by_hand() {
            break;
        } else if (step.action == "checkout" && !stays)
            || (is_rebasing && step.action.ends_with("(start)"))
            || place + 1 == moves.len()
        {
            return Ok(Vec::new());
        }
    }
    Ok(unheld.into_iter().map(|(_, subject)| subject).collect())
}

/// The subjects of the commits that were finished by hand in a series of cherry-picks or reverts.
pub fn picked_by_hand(git: &Git<'_>, checkout: &Checkout) -> Result<Vec<String>, Unknown> {
    let note = |name| match files::if_present(files::read_text(&checkout.own_file(name), 256)) {
        Ok(text) => Ok(text.map(|it| it.trim().to_owned())),
        Err(error) => Err(Unknown::about("what is in", &checkout.own_file(name), error)),
    };
    let Some(start) = note("sequencer/head")? else { return Ok(Vec::new()) };
    let mut commits = commits_without(git, checkout, query::revision(&start).as_slice())?;
    // An abort rewinds nothing once another command has moved `HEAD`.
    if commits.first().map(|(commit, _)| commit) != note("sequencer/abort-safety")?.as_ref() {
        return Ok(Vec::new());
    }
    let moves = moves(git, checkout)?;
    let by_hand: Vec<_> = moves.iter().filter(|it| it.is_by_hand()).map(|it| &it.commit).collect();
    commits.retain(|(commit, _)| moves.is_empty() || by_hand.contains(&commit));
    Ok(commits.into_iter().map(|(_, subject)| subject).collect())
}

/// The id and subject of each commit that `HEAD` holds and these revisions do not, newest first.
fn commits_without(
    git: &Git<'_>,
    checkout: &Checkout,
    holders: &[&str],
) -> Result<Vec<(String, String)>, Unknown> {
    let log = ["log", "--ignore-missing", "--format=%H %s", "HEAD", "--not"];
    let lines = git.lines(&checkout.root, &[&log, holders, &["--"]].concat())?;
    let pairs = lines.iter().filter_map(|line| line.split_once(' '));
    Ok(pairs.map(|(commit, subject)| (commit.to_owned(), subject.to_owned())).collect())
}

/// Newest first. Empty if the log is switched off.
fn moves(git: &Git<'_>, checkout: &Checkout) -> Result<Vec<Move>, Unknown> {
    let log = files::read(&checkout.own_file("logs/HEAD"), MAX_LOG_BYTES);
    if let Some(log) = log.ok().filter(|it| it.len() < MAX_LOG_BYTES) {
        let parse = |line: &str| {
            let message = line.split_once('\t').map_or("", |(_, message)| message);
            Some(Move::new(line.split(' ').nth(1)?, message))
        };
        return Ok(String::from_utf8_lossy(&log).lines().rev().filter_map(parse).collect());
    }
    let log = ["log", "--walk-reflogs", "--max-count=1000", "--format=%H %gs", "HEAD", "--"];
    let lines = git.lines(&checkout.root, &log)?;
    let pairs = lines.iter().filter_map(|line| line.split_once(' '));
    Ok(pairs.map(|(commit, message)| Move::new(commit, message)).collect())
}

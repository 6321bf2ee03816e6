//! What `restore` and `undo` print alike.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::tz::TimeZone;
use vetogate_snapshots::{Fate, Outcome, Snapshot};
use vetogate_sys::files;
use vetogate_text::escape;

use crate::terminal::{BAD, DIM, Exit, GOOD, WARN, paint};

/// Past this many lines of one kind, the rest of what was done are counted.
const MOST_LINES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Tense {
    Future,
    Past,
}

pub fn time_of(snapshot: &Snapshot) -> String {
    snapshot.made.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// A link that is named is meant itself, and not what it leads to.
pub fn chosen_paths(here: &Path, paths: &[PathBuf]) -> Vec<PathBuf> {
    let resolved = |path: PathBuf| match path.parent().zip(path.file_name()) {
        Some((folder, name)) => files::resolved(folder).join(name),
        None => files::resolved(&path),
    };
    paths.iter().map(|path| resolved(here.join(path))).collect()
}

pub fn exit_for(outcomes: &[Outcome]) -> Exit {
    if outcomes.iter().all(|it| it.fate.is_success()) { Exit::Done } else { Exit::Refused }
}

pub fn print_outcomes(outcomes: &[Outcome], tense: Tense) -> Result<()> {
    let verb = |future, past| if tense == Tense::Future { future } else { past };
    let mut lines = Vec::from_iter(outcomes.iter().map(|Outcome { name, fate }| {
        let left = |why: &str| (3, WARN, verb("leave", "left"), format!("{name}, {why}"));
        match fate {
            Fate::Unchanged => (0, DIM, "unchanged", name.clone()),
            Fate::Restored => (1, GOOD, verb("restore", "restored"), name.clone()),
            Fate::Removed => (2, WARN, verb("remove", "removed"), name.clone()),
            Fate::Newer => left("which has changed since"),
            Fate::Interleaved => left("with what an agent did to it before your last change"),
            Fate::LastTrace => left("which may be all that is left of a file with no copy"),
            Fate::Moved { commit } => left(&format!("which has moved; it was at {commit}")),
            Fate::Irreplaceable => left("since no copy can be kept of what is there now"),
            Fate::NewRepository => left("which is a new repository or worktree"),
            Fate::CheckedOut => left("which a new worktree has checked out"),
            Fate::NotKept => (4, BAD, "no copy", name.clone()),
            Fate::Failed { why } => (5, BAD, "failed", format!("{name}: {why}")),
        }
    }));
    lines.sort_by_key(|(order, ..)| *order);
    // A person says yes to all of a list, so they see all of it.
    let most = if tense == Tense::Future { lines.len() } else { MOST_LINES };
    for kind in lines.chunk_by(|one, other| one.0 == other.0) {
        for (place, (_, style, word, text)) in kind.iter().enumerate().take(most + 1) {
            let more = kind.len() - place;
            let text = match place == most && more > 1 {
                true => format!("and {more} more, which --json lists"),
                false => escape(text),
            };
            outln!("{} {text}", paint(*style, format!("{word:<9}")))?;
        }
    }
    Ok(())
}

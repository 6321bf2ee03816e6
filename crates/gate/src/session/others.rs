//! The files that other agent sessions are working on.
//!
//! No host says that a session has ended. One that was last at work before this one began is most
//! likely the same person's earlier conversation, so it counts only for a moment. One whose turn
//! has ended does not count.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vetogate_sys::{Clock, files};

use super::lines::{Head, Line, Lines, Stamp, head};

/// How long a session counts as live after its last change, if this one had begun by then.
const LIVE_BESIDE: Duration = Duration::from_mins(30);
/// The same, if this one had not.
const LIVE_BEFORE: Duration = Duration::from_mins(2);
/// The extension of the file that a session has while it waits for a prompt.
pub(crate) const BETWEEN_TURNS: &str = "between-turns";
/// Only the end of a journal is read.
const RECENT_BYTES: u64 = 1 << 20;

/// The files below `root` that are as another live session left them. `own` is this session's
/// journal, and `start` a file that was made when it began.
pub fn edited_by_others(own: &Path, start: &Path, root: &Path) -> io::Result<Vec<PathBuf>> {
    let now = Clock::real().system_time();
    let began = fs::symlink_metadata(start).and_then(|it| it.modified()).unwrap_or(now);
    let live_for = now.duration_since(began).unwrap_or_default().clamp(LIVE_BEFORE, LIVE_BESIDE);
    let mut left = BTreeMap::new();
    let sessions = files::if_present(fs::read_dir(own.parent().unwrap_or(own)))?;
    for journal in sessions.into_iter().flatten() {
        let journal = journal?.path();
        if journal == own || journal.extension().is_some() {
            continue;
        }
        let Some(file) = files::if_present(fs::metadata(&journal))? else { continue };
        if !file.is_file() || now.duration_since(file.modified()?).is_ok_and(|it| it > live_for) {
            continue;
        }
        if journal.with_extension(BETWEEN_TURNS).exists() {
            continue;
        }
        let mut lines = Lines::from(&journal, file.len().saturating_sub(RECENT_BYTES));
        while let Some(line) = lines.next_line()? {
            if let Some(Head::End(_)) = head(line)
                && let Ok(Line::End(end)) = serde_json::from_slice(line)
            {
                for (path, stamp) in end.left.into_iter().filter(|it| it.0.starts_with(root)) {
                    left.entry(path).or_insert_with(Vec::new).push(stamp);
                }
            }
        }
    }
    left.retain(|path, stamps| stamps.contains(&Stamp::of(path)));
    Ok(left.into_keys().collect())
}

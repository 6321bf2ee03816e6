//! Removing what old sessions left, and what has expired.

use std::fs;
use std::path::Path;
use std::time::Duration;

use vetogate_authority::Authority;
use vetogate_sys::System;

use crate::agents::{holds_taint, mirror_taint};

/// How long the files of an idle session, and compiled policies, are kept.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const PRUNED_EVERY: Duration = Duration::from_hours(24);

/// Does its work at most once a day.
pub(super) fn tidy(system: &System) {
    let changed = |path: &Path| fs::symlink_metadata(path).ok()?.modified().ok();
    let marker = system.state.sessions().join("pruned");
    let (last, now) = (changed(&marker), system.clock.system_time());
    let is_recent =
        last.is_some_and(|last| now.duration_since(last).is_ok_and(|it| it < PRUNED_EVERY));
    if is_recent || fs::write(&marker, "1\n").is_err() {
        return;
    }
    // The clock may just have jumped, so only what was already due the last time goes.
    let then = last.map_or(now, |last| last.min(now));
    let age = |path: &Path| Some(then.duration_since(changed(path)?).unwrap_or_default());
    vetogate_snapshots::migrate(system);
    // A file that cannot be removed only wastes space.
    let _ = then.try_into().map(|then| Authority::tidy(system, then));
    let _ = then.try_into().map(|then| vetogate_snapshots::expire(system, then));
    let folders = [system.state.sessions(), system.state.cache()];
    for file in folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|it| it.path()) {
        mirror_taint(system, &file);
        // A link lasts as long as its session's journal does.
        let last_use = age(&file.with_extension("")).into_iter().chain(age(&file)).min();
        if last_use.is_some_and(|age| age > KEPT_FOR) && !holds_taint(system, &file) {
            let _ = fs::remove_file(file);
        }
    }
}

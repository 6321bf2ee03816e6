//! Looking at files, and at the clock that stamps them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::support::mock::eventually;

/// The files below `folder` that hold `text`.
pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let all = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    let files = all.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files.filter(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text)).collect()
}

/// Returns once a new file would be stamped later than now. That clock lags by up to a tick.
pub fn await_file_clock() {
    let now = SystemTime::now();
    eventually(|| {
        let probe = tempfile::tempfile_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        (probe.metadata().unwrap().modified().unwrap() > now).then_some(())
    });
}

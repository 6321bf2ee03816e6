//! Looking at files, and at the clock that stamps them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::support::mock::eventually;

/// The files and links below `folder`, in the order of their names.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut all = ignore::WalkBuilder::new(folder);
    let all = all.standard_filters(false).sort_by_file_name(Ord::cmp).build().map(Result::unwrap);
    all.filter(|it| !it.file_type().unwrap().is_dir()).map(ignore::DirEntry::into_path).collect()
}

/// The files below `folder` that hold `text`.
pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let files = files_below(folder).into_iter().filter(|path| path.is_file());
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

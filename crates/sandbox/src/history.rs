//! Whether a repository holds private files, in its index or in any commit.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_gate::DiskFacts;
use vetogate_sys::{Cache, System, files};

use crate::ProjectSurvey;

/// How many branch tips are cached as free of private files. They are passed on a command line.
const MOST_TIPS: usize = 500;

/// The result of the last scan. The file's name depends on the survey and the build.
#[derive(Default, Serialize, Deserialize)]
struct HistoryCache {
    objects: String,
    has_private: bool,
    clean_tips: Vec<String>,
}

/// Where git cannot say, the answer is yes. Git is asked only when the repository has gained or
/// lost an object, and then only about the commits that are new.
pub(crate) fn holds_private(system: &System, survey: &ProjectSurvey, shared: &Path) -> bool {
    let cache = Cache::new(system, &format!("history-{}", survey.name()), Some(()));
    let cached: HistoryCache = cache.load().unwrap_or_default();
    let objects = version_of(&shared.join("objects"));
    if cached.objects == objects {
        return cached.has_private;
    }
    let Some(found) = scan(system, survey, &cached.clean_tips) else { return true };
    let cached = HistoryCache { objects, ..found };
    cache.store(&cached);
    cached.has_private
}

fn scan(system: &System, survey: &ProjectSurvey, clean_tips: &[String]) -> Option<HistoryCache> {
    let facts = DiskFacts::new(system);
    let (top, within) = facts.top_of(&survey.root)?;
    let git = |arguments: &[&str]| facts.run_git(&top, arguments, b"");
    let tips = git(&["rev-list", "--all", "--reflog", "--no-walk"])?;
    let mut log = vec!["log", "--all", "--reflog", "--ignore-missing", "--root", "-m", "-z"];
    log.extend(["--format=", "--name-only", "--no-renames", "--no-ext-diff", "--not"]);
    log.extend(clean_tips.iter().map(String::as_str).chain(["--"]));
    let is_private = |name: &[u8]| {
        let name = Path::new(OsStr::from_bytes(name.trim_ascii_start()));
        name.strip_prefix(&within)
            .is_ok_and(|it| it != Path::new("") && survey.path_access.hides(it, false))
    };
    let listings = [git(&["ls-files", "-z"])?, git(&log)?];
    let has_private = listings.iter().any(|names| names.split(|byte| *byte == 0).any(is_private));
    let tips = String::from_utf8_lossy(&tips);
    let clean_tips = tips.lines().take(if has_private { 0 } else { MOST_TIPS }).map(str::to_owned);
    Some(HistoryCache { objects: String::new(), has_private, clean_tips: clean_tips.collect() })
}

/// Changes whenever an object is added or removed, since that changes the time of its subfolder.
fn version_of(objects: &Path) -> String {
    let version = |entry: fs::DirEntry| -> Option<(PathBuf, i64, i64)> {
        let folder = entry.metadata().ok()?;
        Some((entry.file_name().into(), folder.ctime(), folder.ctime_nsec()))
    };
    let entries = fs::read_dir(objects).into_iter().flatten().flatten();
    files::name_for(entries.map(version).collect::<Vec<_>>())
}

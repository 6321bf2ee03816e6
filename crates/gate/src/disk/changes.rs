//! What is uncommitted in a work tree: git's status, with what it hides added and what only looks
//! changed taken out.

mod submodules;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use vetogate_effects::{FileState, Unknown};
use vetogate_sys::{Checkout, GitError, files, ignores_case};

use super::filtered::Comparison;
use super::git::Git;
use super::hidden::{self, Marked};
use super::index::{self, Stat};
use super::status::Record;

const STATUS: [&str; 7] = [
    "status",
    "--porcelain=v2",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
    // Looking inside a submodule would run git there, under that one's settings.
    "--ignore-submodules=dirty",
];

/// `scope` is the work tree's top, or the one path in it that is of interest.
pub fn records_of(
    git: &Git<'_>,
    checkout: &Checkout,
    scope: &Path,
) -> Result<Vec<Record>, Unknown> {
    records(git, checkout, scope)
        .map_err(|error| Unknown::about("what is uncommitted in", &checkout.root, error))
}

/// Whether a file may be marked `--assume-unchanged`. Git is not run.
pub fn may_assume_unchanged(checkout: &Checkout) -> bool {
    let mut is_any = false;
    each_entry(checkout, |entry| is_any |= entry.is_assumed_unchanged).is_none() || is_any
}

fn records(git: &Git<'_>, checkout: &Checkout, scope: &Path) -> Result<Vec<Record>, GitError> {
    let root = &checkout.root;
    let name = scope.strip_prefix(root).ok().and_then(Path::to_str).unwrap_or_default();
    let magic = if !name.is_empty() && ignores_case(root) { "literal,icase" } else { "literal" };
    let pathspec = format!(":({magic}){name}");
    let narrowed: &[&str] = if name.is_empty() { &[] } else { &["--", &pathspec] };
    let output = git.run_unfiltered(root, &[&STATUS, narrowed].concat(), b"")?;
    let mut records = Record::parse_all(root, &output);
    let has_filters = git.has_filters(root)?;
    let doubtful = records.iter().filter(|it| has_filters && it.differs_from.is_some());
    let mut stats: BTreeMap<PathBuf, Option<Stat>> =
        doubtful.map(|it| (it.change.path.clone(), None)).collect();
    let (mut marked, mut path) = (Vec::new(), PathBuf::new());
    let mut inner = Vec::new();
    let read = each_entry(checkout, |entry| {
        if entry.mode == index::SUBMODULE_MODE {
            inner.push(root.join(entry.name));
        }
        if !stats.is_empty() {
            path.clone_from(root);
            path.push(entry.name);
            stats.get_mut(&path).into_iter().for_each(|stat| *stat = Some(entry.stat));
        }
        let start = entry.name.as_encoded_bytes().get(..name.len());
        if start.is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes())) {
            marked.extend(Marked::of(root, &entry));
        }
    });
    if read.is_none() {
        stats.values_mut().for_each(|stat| *stat = None);
        marked = hidden::marked_by_git(git, root)?;
        inner = submodules::listed_by_git(git, root)?;
    }
    inner.retain(|folder| folder.starts_with(scope) || scope.starts_with(folder));
    records.extend(inner.iter().flat_map(|folder| submodules::strays(folder)));
    if stats.is_empty() && marked.is_empty() {
        return Ok(records);
    }
    let mut comparison = Comparison::new(fs::metadata(checkout.index_file()).ok(), has_filters);
    records.retain_mut(|Record { change, differs_from, .. }| {
        let doubt = stats.get(&change.path).zip(differs_from.as_deref());
        if doubt.is_some_and(|(stat, blob)| comparison.is_unchanged(&change.path, *stat, blob))
            && let FileState::Tracked { staged, unstaged } = &mut change.state
        {
            *unstaged = false;
            return *staged;
        }
        true
    });
    records.extend(hidden::edited(git, root, marked, &mut comparison)?);
    Ok(records)
}

/// `None` if only git can read the index. A new repository has none, and so no entries.
fn each_entry(checkout: &Checkout, visit: impl FnMut(index::Entry<'_>)) -> Option<()> {
    let bytes = files::if_present(files::read(&checkout.index_file(), index::MAX_BYTES)).ok()?;
    bytes.map_or(Some(()), |bytes| index::each(&bytes, visit))
}

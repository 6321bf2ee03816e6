//! Where a project's chain is kept.

use std::path::{Path, PathBuf};

use vetogate_policy::Policy;
use vetogate_policy::sections::decisions::Settings;
use vetogate_sys::{POLICY_FILE, files, main_root};
use vetogate_text::plain;

/// Where the chain is by default, from the project's root. It is always read.
pub const CHAIN_FOLDER: &str = "decisions/policy";
/// Holds the project's id, which finds its chain in a folder that several projects share.
pub const PROJECT_FILE: &str = ".vetogate/project";
const MOST_BYTES: usize = 1 << 20;

/// From the project's root. `None` if the id could not be a folder's name.
pub(super) fn folder_for(settings: &Settings<'_>, project: &str) -> Option<PathBuf> {
    let folder = Path::new(settings.path).join("policy");
    let is_plain = !project.is_empty() && project.chars().all(|it| it.is_ascii_alphanumeric());
    if settings.is_outside() { is_plain.then(|| folder.join(project)) } else { Some(folder) }
}

/// The folders that may hold the chain, from the project's root, given the texts of its policy and
/// of [`PROJECT_FILE`]. Being there proves nothing: a version counts by its signature.
pub fn chain_folders(policy: Option<&str>, project: Option<&str>) -> Vec<PathBuf> {
    let project = project.unwrap_or_default().trim_start_matches('\u{feff}').trim();
    let named =
        Policy::parse(None, policy).ok().and_then(|it| folder_for(&it.decisions(), project));
    let mut folders: Vec<_> = [CHAIN_FOLDER.into()].into_iter().chain(named).collect();
    folders.dedup();
    folders
}

/// The same for the files at `root`, as absolute paths.
pub(crate) fn folders_at(root: &Path) -> Vec<PathBuf> {
    let text = |name| files::read_text(&root.join(name), MOST_BYTES).ok().map(plain);
    let folders = chain_folders(text(POLICY_FILE).as_deref(), text(PROJECT_FILE).as_deref());
    folders.iter().map(|folder| absolute(root, folder)).collect()
}

pub(super) fn absolute(root: &Path, folder: &Path) -> PathBuf {
    if !folder.starts_with("..") {
        return root.join(folder);
    }
    let ups = folder.iter().take_while(|part| *part == "..").count();
    let above = main_root(root).ancestors().nth(ups).unwrap_or(Path::new("/")).to_owned();
    above.join(PathBuf::from_iter(folder.iter().skip(ups)))
}

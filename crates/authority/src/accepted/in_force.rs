//! The policies that judge a call. They are cached in compiled form, so the hook parses no TOML.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_sys::{Cache, System, files};

use super::chain::folders_at;
use super::{Accepted, BrokenFile, Compiled, PROJECT_FILE, Sources, StateError};

/// Linux reaches the running executable by this name in one step.
const OWN_EXECUTABLE: &str = "/proc/self/exe";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct InForce {
    /// The defaults if nothing was accepted. Unaccepted edits can add objections, and change nothing else.
    pub accepted: Compiled,
    pub edits: PolicyEdits,
    /// What signed statements call the project. `None` where nothing was accepted.
    pub project: Option<String>,
}

/// How the files differ from the accepted copy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum PolicyEdits {
    /// Not at all, or only in comments and layout.
    #[default]
    None,
    Pending(Box<Compiled>),
    Broken(BrokenFile),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caching {
    /// Read the compiled form, and rebuild it when it is stale.
    On,
    /// Write nothing.
    Off,
}

/// Tells one version of a file from another without reading it.
type FileVersion = (u64, u64, i64, i64);

/// The paths at which a signed policy version can arrive, as they were when the cache was written.
type Seen = Vec<(PathBuf, Option<FileVersion>)>;

fn version_of(path: &Path) -> Option<FileVersion> {
    let file = fs::metadata(path).ok()?;
    Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

/// Identifies the running build. The compiled form is not stable between builds.
fn build() -> Option<FileVersion> {
    version_of(Path::new(OWN_EXECUTABLE)).or_else(|| version_of(&std::env::current_exe().ok()?))
}

impl InForce {
    /// What judges calls in `root`, given the id of its accepted copy. `None` if that is missing.
    pub fn load(
        system: &System,
        id: Option<&str>,
        root: Option<&Path>,
        caching: Caching,
    ) -> Result<Option<Self>, StateError> {
        let files = Sources::read(system, root);
        let Some(build) = (caching == Caching::On).then(build).flatten() else {
            return Self::compile(system, id, root, files, caching);
        };
        let copy = id.map(|id| version_of(&Accepted::path(system, id)));
        // Each executable has a file of its own, or two would keep rebuilding one.
        let name = files::name_for((build, root));
        let cache = Cache::new(system, &name, Some((build, root, copy, &files)));
        // A signature for edits may arrive after them. Without edits the chain is not looked at.
        if let Some((seen, in_force)) = cache.load::<(Seen, Self)>()
            && (in_force.edits == PolicyEdits::None
                || seen.iter().all(|(it, was)| version_of(it) == *was))
        {
            return Ok(Some(in_force));
        }
        let chain = root
            .into_iter()
            .flat_map(|it| folders_at(it).into_iter().chain([it.join(PROJECT_FILE)]));
        let seen: Seen = chain.map(|path| (path.clone(), version_of(&path))).collect();
        let compiled = Self::compile(system, id, root, files, caching)?;
        compiled.iter().for_each(|it| cache.store(&(&seen, it)));
        Ok(compiled)
    }

    fn compile(
        system: &System,
        id: Option<&str>,
        root: Option<&Path>,
        files: Result<Sources, BrokenFile>,
        caching: Caching,
    ) -> Result<Option<Self>, StateError> {
        let copy = match (id, id.map(|id| Accepted::load(system, id)).transpose()?, root) {
            (_, Some(None), _) => return Ok(None),
            (Some(id), Some(Some(copy)), Some(root)) if id != Accepted::USER => {
                Some(match caching {
                    Caching::On => copy.caught_up(system, id, root)?,
                    Caching::Off => copy.successor(system, root).unwrap_or(copy),
                })
            }
            (_, copy, _) => copy.flatten(),
        };
        let (project, sources) = copy.map(|copy| (copy.project, copy.sources)).unzip();
        let sources = sources.unwrap_or_default();
        let accepted = match sources.compile(system, root) {
            Ok(accepted) => accepted,
            Err(BrokenFile { file, problem }) => {
                let problem =
                    format!("{problem} (in the accepted copy, so a repair must be accepted too)");
                let edits = PolicyEdits::Broken(BrokenFile { file, problem });
                return Ok(Some(Self { accepted: Compiled::default(), edits, project }));
            }
        };
        let edits = match files {
            Ok(files) if files == sources => PolicyEdits::None,
            files => match files.and_then(|files| files.compile(system, root)) {
                Ok(edited) if edited == accepted => PolicyEdits::None,
                Ok(edited) => PolicyEdits::Pending(Box::new(edited)),
                Err(broken) => PolicyEdits::Broken(broken),
            },
        };
        Ok(Some(Self { accepted, edits, project }))
    }
}

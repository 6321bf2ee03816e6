//! The policies that judge a call, and the compiled form that spares the hook all TOML.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_sys::System;
use vetogate_sys::files::{self, Keep};

use super::chain::folders_at;
use super::{Accepted, BrokenFile, Compiled, PROJECT_FILE, Sources, StateError};

/// Linux reaches the running executable by this name in one step.
const OWN_EXECUTABLE: &str = "/proc/self/exe";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct InForce {
    /// The defaults where nothing was accepted. All settings but vetoes come from this alone.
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

/// The places where a signed version may arrive, as they were.
type Seen = Vec<(PathBuf, Option<FileVersion>)>;

fn version_of(path: &Path) -> Option<FileVersion> {
    let file = fs::metadata(path).ok()?;
    Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

/// Stands for the running build, whose compiled forms no other build may read.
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
        // The compiled form begins with all that it was made from, so one comparison proves it fresh.
        let copy = id.map(|id| version_of(&Accepted::path(system, id)));
        let Ok(key) = postcard::to_stdvec(&(build, root, copy, &files)) else {
            return Self::compile(system, id, root, files, caching);
        };
        // Each executable has a file of its own, or two would keep rebuilding one.
        let path = system.state.cache().join(files::name_for((build, root)));
        let cached = files::read(&path, usize::MAX).unwrap_or_default();
        let fresh = cached.strip_prefix(key.as_slice());
        // A signature for edits may arrive after them. Without edits the chain is not looked at.
        if let Some((seen, in_force)) =
            fresh.and_then(|bytes| postcard::from_bytes::<(Seen, Self)>(bytes).ok())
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
        if let Some(bytes) =
            compiled.as_ref().and_then(|it| postcard::to_extend(&(seen, it), key).ok())
        {
            // Without it the next call is slower, and no more than that.
            let _ = files::replace(&path, &bytes, Keep::AsCache);
        }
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
